"""A study of any size with one nearly finished round, for timing. Django must be set up."""

import json
import math
import random
from pathlib import Path

from django.db import connection
from django.db.models import F
from django.utils import timezone

from analysis.sampling.requests import MainRequest
from annotation.models import Assignment
from annotation.services.drawing import draw_round
from annotation.services.imports import import_files
from annotation.services.insertion import insert_rows
from annotation.services.links import invite_annotators
from benchmarks.harness import pools

_SCORES = {"mitra": ["novelty"], "mccarthy": ["nps", "other_nps"], "lau": ["similarity"]}
_ANSWERS = [
    json.dumps(answer)
    for answer in (
        {"representative": "yes", "distinct": "yes"},
        {"representative": "yes", "distinct": "no"},
        {"representative": "no"},
    )
]
_QUOTA = 20
# Beyond the answers asked for: people half-way through, and as many who have not begun.
_UNFINISHED = 5


def build_study(folder, *, name="large", candidates=100_000, answers=100_000):
    """Give the open round `main`, with at least `answers` made-up answers and a comment on one in fifty."""
    rng = random.Random(1)
    rows = (
        row
        | {"period": f"period {number // 3 % 2}", "scores": {s: rng.random() for s in _SCORES[row["method"]]}}
        for number, row in enumerate(pools.make_candidates(candidates))
    )
    path = pools.write_lines(Path(folder) / f"{name}.jsonl", rows)
    study = import_files(study_name=name, paths=[path], actor="benchmark").study
    path.unlink()
    per_method = math.ceil((answers + (2 * _UNFINISHED + 1) * _QUOTA) / 9 / _QUOTA) * _QUOTA
    round = draw_round(study=study, name="main", actor="benchmark", request=MainRequest(per_method), seed=1)
    people = invite_annotators(round=round, actor="benchmark")[:-_UNFINISHED]
    _fill(round, people, rng)
    return round


def _fill(round, people, rng):
    """Rows as the survey would leave them. Going through its pages would take minutes."""
    planned = round.slots.filter(packet__lte=len(people))
    rows = []
    for slot, item, packet, position in planned.values_list("pk", "item", "packet", "position").order_by(
        "packet"
    ):
        waiting = packet > len(people) - _UNFINISHED and position >= _QUOTA // 2
        given = ("waiting", None, "") if waiting else ("answered", rng.choice(_ANSWERS), _comment(rng))
        rows.append((people[packet - 1].pk, item, slot, position + 1, rng.uniform(5, 40), *given))
    columns = ("annotator_id", "item_id", "slot_id", "position", "seconds", "state", "answer", "comment")
    insert_rows(Assignment, columns, rows, round_id=round.pk)
    round.assignments.filter(state="answered").update(answered_at=F("touched_at"), changed_at=F("touched_at"))
    planned.update(packet=None)
    round.annotators.filter(pk__lte=people[-1].pk).update(started_at=timezone.now())
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def _comment(rng):
    return "A made-up comment." if rng.random() < 0.02 else ""
