"""What an annotator's pages read."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from analysis.errors import InputError
from annotation.models import Round
from annotation.tasks import get_task
from annotation.tasks.base import Answer, Display, Json, Question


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
