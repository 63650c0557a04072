"""Made-up candidates of the usual shape: one cluster of 20 words, and five others of 15."""

import json
import random
import string
from pathlib import Path

# Real candidates, which the package ships for its demo.
EXAMPLE = Path(__file__).parents[2] / "annotation" / "demo" / "books-vs-news.jsonl"
METHODS = ("mitra", "mccarthy", "lau")


def make_candidates(count, seed=1):
    rng = random.Random(seed)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9))) for _ in range(20_000)]

    def cluster(size):
        start = rng.randrange(len(words) - size)
        return words[start : start + size]

    for number in range(count):
        yield {
            "method": METHODS[number % len(METHODS)],
            "corpus": "news",
            "other_corpus": "books",
            "word": f"{rng.choice(words)}{number}",
            "cluster": cluster(20),
            "other_clusters": [cluster(15) for _ in range(5)],
        }


def write_lines(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path
