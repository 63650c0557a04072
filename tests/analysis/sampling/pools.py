"""Made-up pools, as the records of a candidates file."""

import hashlib
import json

from analysis.sampling.pool import Pool

GRID = ("nps>0.45,0.40,0.35", "other_nps<0.05,0.10,0.15")
TABLE_8 = [69, 36, 47, 198, 103, 162, 320, 165, 342]
LAU_GRID = ("similarity<0.30,0.35,0.40",)


def candidates(count, method="m", period="", corpus=None, prefix=None, **scores):
    return [
        {
            "method": method,
            "period": period,
            "corpus": corpus or ("books", "news")[number % 2],
            "word": f"{prefix or method + period + ''.join(map(str, scores.values()))}-{number}",
            "scores": scores,
        }
        for number in range(count)
    ]


def table_8(periods=("",)):
    """A pool with the bands of Mathew et al.'s Table 8, and some candidates outside the grid."""
    scores = [(nps, other) for other in (0.01, 0.05, 0.12) for nps in (0.5, 0.45, 0.36)]
    records = [
        record
        for count, (nps, other) in zip([*TABLE_8, 30, 30], [*scores, (0.35, 0), (0.9, 0.15)], strict=True)
        for record in candidates(count, "mccarthy", nps=nps, other_nps=other)
    ]
    return [record | {"period": periods[number // 2 % len(periods)]} for number, record in enumerate(records)]


def table_9():
    bands = [(11537, 0.2), (3715, 0.3), (4493, 0.39)]
    return [record for count, score in bands for record in candidates(count, "lau", similarity=score)]


def pool_of(records, reserved=()):
    """A candidate's id is its place in `records`."""
    rows = [
        (
            number,
            hashlib.md5(json.dumps(record).encode()).hexdigest(),
            *(record[name] for name in ("method", "period", "corpus", "word")),
            json.dumps(record["scores"]),
        )
        for number, record in enumerate(records)
    ]
    return Pool(rows, reserved)


def drawn(sample, records):
    return [records[pick.candidate] for pick in sample.picks]
