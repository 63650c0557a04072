"""What an annotator's pages read."""

import json
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection

from analysis.errors import InputError
from annotation.models import Annotator, Assignment, Round
from annotation.tasks import get_task
from annotation.tasks.base import Answer, Display, Json, Question


class Unavailable(Exception):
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

    task: str
    wording: Json
    shown: Json
    # A practice item's expected answer, and why.
    feedback: Json | None
    # Its place among the practice items, or among the others.
    number: int
    total: int
    # Positions in the list.
    previous: int | None
    following: int | None
    next_waiting: int | None = None
    has_room: bool = False

    assignment_id: int = 0
    annotator_id: int = 0
    round_id: int = 0
    state: str = "waiting"
    answer: Answer | None = None
    draft: Json | None = None
    comment: str = ""


# Every answer runs these twice. Written out, they cost a fraction of what the ORM takes to build them.
_SCREEN = """
SELECT round.state, person.revoked OR person.exclusion <> '', round.items_per_annotator, study.task,
       this.id, person.id, round.id, this.state, this.comment,
       round.wording, item.shown, CASE WHEN item.role = 'practice' THEN item.hidden END,
       this.answer, this.draft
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
        round_state, barred, quota, task, assignment_id, annotator_id, round_id, state, comment, *texts = row
        check_access(state=round_state, barred=barred)
        cursor.execute(_LIST, [annotator_id, position])
        own = cursor.fetchall()
    wording, shown, feedback, answer, draft = (text and json.loads(text) for text in texts)
    alike = [at for at, _, role in own if (role == "practice") == bool(feedback)]
    others = {at: its_state for at, its_state, _ in own if at != position and its_state != "skipped"}
    waiting = [at for at in others if others[at] == "waiting"]
    return Screen(
        task=task,
        wording=wording,
        shown=shown,
        feedback=feedback,
        number=alike.index(position) + 1,
        total=len(alike),
        previous=max((at for at in others if at < position), default=None),
        following=min((at for at in others if at > position), default=None),
        next_waiting=min(waiting, key=lambda at: (at < position, at), default=None),
        has_room=sum(role == "sample" and its_state != "skipped" for _, its_state, role in own) < quota,
        assignment_id=assignment_id,
        annotator_id=annotator_id,
        round_id=round_id,
        state=state,
        answer=answer,
        draft=draft,
        comment=comment,
    )


def get_preview_screen(*, round: Round, position: int) -> Screen | None:
    """The practice items and then a packet's worth of the sample, for no one. None is past the end."""
    practice = [example for example in round.examples if example["role"] == "practice"]
    number, total, feedback = position - len(practice), round.items_per_annotator, None
    if number <= 0:
        example = practice[position - 1]
        shown = show_content(round=round, word=example["word"], content=example["content"])
        number, total, feedback = position, len(practice), practice_key(example)
    elif number <= total:
        shown = round.items.get(number=number).shown
    else:
        return None
    following = position + 1 if feedback or number < total else None
    return Screen(
        task=round.study.task,
        wording=round.wording,
        shown=shown,
        feedback=feedback,
        number=number,
        total=total,
        previous=position - 1,
        following=following,
    )


def practice_key(example: Json) -> Json:
    """A practice item's `hidden`."""
    return {"accepted": [example["expected"]], "why": example["why"]}


class Standing(NamedTuple):
    """How many items a person has answered, and the positions of the first answered and the first waiting."""

    answered: int
    first_answered: int | None
    waiting: int | None


def get_standing(*, annotator: Annotator) -> Standing:
    own = list(annotator.assignments.order_by("position").values_list("position", "state", "item__role"))
    answered = [at for at, state, role in own if state == "answered" and role != "practice"]
    waiting = [at for at, state, _ in own if state == "waiting"]
    return Standing(len(answered), min(answered, default=None), min(waiting, default=None))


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
