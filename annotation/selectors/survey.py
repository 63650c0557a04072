"""What an annotator's pages read."""

import json
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection

from analysis.errors import InputError
from annotation.models import Assignment, Round
from annotation.tasks import get_task
from annotation.tasks.base import Answer, Display, Json, Question


class Unavailable(InputError):
    """The survey takes nothing from this person now. `reason` is a round's state, `barred` or `full`."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The survey takes no answers from this link now ({reason}).")
        self.reason = reason


def check_access(*, state: str, barred: bool = False) -> None:
    if barred:
        raise Unavailable("barred")
    if state != Round.State.OPEN:
        raise Unavailable(state)


class Screen(NamedTuple):
    """One item in one person's list, with all that its page needs."""

    assignment_id: int
    annotator_id: int
    round_id: int
    task: str
    role: str
    state: str
    comment: str
    # Its place among the practice items, or among the others.
    number: int
    total: int
    previous: int | None
    following: int | None
    next_waiting: int | None
    has_room: bool
    wording: Json
    shown: Json
    feedback: Json | None
    answer: Answer | None
    draft: Json | None


# Every answer runs this twice. Written out, it costs a tenth of what the ORM takes to build it.
_SCREEN = """
SELECT round.state, person.revoked OR person.exclusion <> '',
       this.id, person.id, round.id, study.task, item.role, this.state, this.comment,
       round.items_per_annotator,
       round.wording, item.shown, CASE WHEN item.role = 'practice' THEN item.hidden END, this.answer, this.draft
FROM annotation_annotator person
JOIN annotation_assignment this ON this.annotator_id = person.id
JOIN annotation_item item ON item.id = this.item_id
JOIN annotation_round round ON round.id = person.round_id
JOIN annotation_study study ON study.id = round.study_id
WHERE person.token = %s AND this.position = %s
"""
_LIST = """
SELECT own.position, own.state, item.role
FROM annotation_assignment own JOIN annotation_item item ON item.id = own.item_id
WHERE own.annotator_id = %s AND (own.state <> 'released' OR own.position = %s)
ORDER BY own.position
"""


def get_screen(*, token: str, position: int) -> Screen:
    """Raises `Assignment.DoesNotExist` for anything but a position in this link's own list."""
    with connection.cursor() as cursor:
        cursor.execute(_SCREEN, [token, position])
        if not (row := cursor.fetchone()):
            raise Assignment.DoesNotExist
        state, barred, *plain, quota = row[:10]
        check_access(state=state, barred=barred)
        cursor.execute(_LIST, [plain[1], position])
        own = cursor.fetchall()
    practice = plain[4] == "practice"
    alike = [at for at, _, role in own if (role == "practice") == practice]
    others = [(at, state) for at, state, _ in own if at != position and state != "skipped"]
    waiting = [at for at, state in others if state == "waiting"]
    return Screen._make(
        [
            *plain,
            alike.index(position) + 1,
            len(alike),
            max((at for at, _ in others if at < position), default=None),
            next((at for at, _ in others if at > position), None),
            min(waiting, key=lambda at: (at < position, at), default=None),
            sum(role == "sample" and state != "skipped" for _, state, role in own) < quota,
            *(text and json.loads(text) for text in row[10:]),
        ]
    )


def read_answer(questions: Sequence[Question], sent: Mapping[str, Any]) -> tuple[Answer, list[str]]:
    """The choices for the questions that were asked, and the names of those that still lack one."""
    answer: Answer = {}
    missing = []
    for name, choices, after in questions:
        choice = sent.get(name)
        if choice and choice not in choices:
            raise InputError(f"The answer to {name!r} must be one of: {', '.join(choices)}.")
        if after and answer.get(after[0]) != after[1]:
            continue
        if choice:
            answer[name] = choice
        else:
            missing.append(name)
    return answer, missing


def show_content(*, round: Round, word: str, content: Json) -> Json:
    """Something outside the sample, as the round would show it."""
    display = Display(**round.design.get("display", {}))
    rng = random.Random(word)
    return get_task(round.study.task).freeze(word=word, content=content, display=display, rng=rng)[0]
