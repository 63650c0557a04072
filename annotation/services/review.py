"""A researcher's decisions about answers: excluding a person, undoing that, and adjudicating."""

from collections.abc import Mapping

from django.db.models import F

from analysis.errors import InputError
from annotation.models import Annotator, Assignment, Item
from annotation.selectors.progress import counted_answers
from annotation.selectors.survey import read_answer
from annotation.services.assignment import release, seat, settle_items
from annotation.services.audit import record_event
from annotation.services.locks import locked
from annotation.tasks import get_task


def exclude_annotator(*, annotator: Annotator, reason: str, actor: str) -> None:
    """Their answers stop counting but are kept, and their slots reopen."""
    if not (reason := reason.strip()):
        raise InputError(f"Give a reason for excluding {annotator.pseudonym}. It goes in the audit log.")
    round = annotator.round
    with locked(round):
        if not Annotator.objects.filter(pk=annotator.pk, exclusion="").update(exclusion=reason):
            raise InputError(f"{annotator.pseudonym} is excluded already.")
        annotator.exclusion = reason
        own = annotator.assignments.all()
        release(own)
        own.filter(slot__isnull=False).update(former_slot=F("slot"), slot=None)
        settle_items(round=round, items=own.values("item"))
        record_event(subject=round, actor=actor, action="excluded", detail=f"{annotator.pseudonym}: {reason}")


def restore_annotator(*, annotator: Annotator, actor: str) -> tuple[int, int]:
    """Undo an exclusion. Returns how many answers count again, and how many stay surplus."""
    round = annotator.round
    with locked(round):
        if not Annotator.objects.filter(pk=annotator.pk).exclude(exclusion="").update(exclusion=""):
            raise InputError(f"{annotator.pseudonym} is not excluded.")
        annotator.exclusion = ""
        answers = annotator.assignments.filter(state=Assignment.State.ANSWERED, item__role=Item.Role.SAMPLE)
        seated = [seat(assignment=assignment) for assignment in answers]
        settle_items(round=round, items=annotator.assignments.values("item"))
        counted, surplus = sum(seated), len(seated) - sum(seated)
        detail = f"{annotator.pseudonym}: {counted} answers count again, {surplus} are surplus"
        record_event(subject=round, actor=actor, action="undid exclusion", detail=detail)
    return counted, surplus


def adjudicate_item(*, item: Item, choices: Mapping[str, str] | None, actor: str) -> None:
    """Rule on an undecided item, or take a ruling back with None. The annotators' votes stay as they are."""
    round = item.round
    task = get_task(round.study.task)
    ruling = None
    with locked(round):
        if choices is not None:
            votes = list(counted_answers(round=round).filter(item=item).values_list("answer", flat=True))
            if len(votes) < round.annotators_per_item or not task.is_undecided(votes):
                raise InputError(f"“{item.word}” is not undecided, so it needs no ruling.")
            ruling, missing = read_answer(task.questions(item.shown), choices)
            if missing:
                raise InputError(f"A ruling on “{item.word}” must answer every question that is asked.")
        item.ruling = ruling
        item.save(update_fields=["ruling"])
        action = "adjudicated" if ruling else "took back ruling"
        record_event(subject=round, actor=actor, action=action, detail=f"item {item.number}")
