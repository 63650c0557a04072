"""Storing what an annotator sends. Each function returns only once that is durable."""

from django.db.models import F
from django.utils import timezone

from analysis.errors import InputError
from annotation.models import Annotator, Assignment, Revision, Round
from annotation.selectors.survey import Screen, check_access
from annotation.services.assignment import hand_out, seat, settle_items
from annotation.services.locks import locked
from annotation.tasks.base import Answer

COMMENT_CHARACTERS = 2000
State = Assignment.State


def submit_answer(*, screen: Screen, answer: Answer, comment: str = "", seconds: float | None = None) -> None:
    """Store a complete answer. The same one twice is one vote, and a changed one replaces the vote."""
    comment = _clean_comment(comment)
    now = timezone.now()
    row = Assignment.objects.filter(pk=screen.assignment_id)
    values = {"answer": answer, "comment": comment, "draft": None, "changed_at": now, "touched_at": now}
    first = values | {"state": State.ANSWERED, "answered_at": now, "seconds": seconds}
    # The usual case needs no lock: a waiting row holds its slot, unless someone takes it back first.
    if not row.filter(state=State.WAITING).update(**first):
        round = Round(pk=screen.round_id)
        with locked(round):
            assignment = _reread(screen, round)
            if assignment.state == State.SKIPPED:
                raise InputError("You passed this word on to someone else, so it can't be answered now.")
            if assignment.state != State.ANSWERED:
                row.update(**first)
                if assignment.state == State.RELEASED and seat(assignment=assignment):
                    settle_items(round=round, items=[assignment.item_id])
            elif (assignment.answer, assignment.comment) != (answer, comment):
                Revision.objects.create(
                    assignment=assignment,
                    answer=assignment.answer,
                    comment=assignment.comment,
                    given_at=assignment.changed_at or now,
                )
                row.update(**values)
            elif assignment.draft is not None:
                row.update(draft=None)
    if screen.next_waiting is None and screen.has_room:
        _top_up(screen)


def save_draft(*, screen: Screen, choices: Answer, comment: str = "") -> None:
    """Keep the choices on an unfinished page. They never count."""
    draft = {"choices": choices, "comment": _clean_comment(comment)}
    row = Assignment.objects.filter(pk=screen.assignment_id)
    # A slow autosave can arrive after the page's answer, and must not cover it.
    row.filter(state=screen.state).update(draft=draft, touched_at=timezone.now())


def skip_item(*, screen: Screen, comment: str = "") -> None:
    """Pass an unanswered item on to someone else, for good."""
    comment = _clean_comment(comment)
    round = Round(pk=screen.round_id)
    with locked(round):
        assignment = _reread(screen, round)
        now = timezone.now()
        Assignment.objects.filter(pk=assignment.pk, state__in=[State.WAITING, State.RELEASED]).update(
            state=State.SKIPPED,
            former_slot=F("slot"),
            slot=None,
            draft=None,
            comment=comment,
            answered_at=now,
            changed_at=now,
            touched_at=now,
        )
        settle_items(round=round, items=[assignment.item_id])
        hand_out(round=round, annotator=assignment.annotator)


def _top_up(screen: Screen) -> None:
    round = Round(pk=screen.round_id)
    with locked(round):
        annotator = Annotator.objects.filter(pk=screen.annotator_id, exclusion="", revoked=False).first()
        if annotator and round.state == Round.State.OPEN:
            hand_out(round=round, annotator=annotator)


def _reread(screen: Screen, round: Round) -> Assignment:
    """The row as it is under the lock. Its person may have been excluded, or have withdrawn, since."""
    assignment = Assignment.objects.select_related("annotator").get(pk=screen.assignment_id)
    annotator = assignment.annotator
    check_access(state=round.state, barred=annotator.revoked or bool(annotator.exclusion))
    return assignment


def _clean_comment(comment: str) -> str:
    comment = comment.replace("\r\n", "\n").replace("\x00", "").strip()
    if len(comment) > COMMENT_CHARACTERS:
        raise InputError(f"A comment can have {COMMENT_CHARACTERS} characters, and yours has {len(comment)}.")
    return comment
