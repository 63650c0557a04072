"""What the workspace's pages count and list, each in a fixed number of queries."""

from collections import Counter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, OuterRef, Prefetch, QuerySet
from django.db.models.functions import Coalesce

from annotation.models import Annotator, Assignment, Batch, Item, Round, Slot, Study
from annotation.selectors.access import studies_of
from annotation.selectors.progress import annotators_with_progress, answer_status

State = Assignment.State


def list_studies(*, user: User) -> QuerySet[Study]:
    rounds = Round.objects.only("study", "name", "state", "simulated").order_by("-pk")
    imports = Prefetch("batches", Batch.objects.filter(complete=True), to_attr="imports")
    return studies_of(user=user).prefetch_related(Prefetch("rounds", rounds), imports).order_by("-pk")


def list_rounds(*, study: Study) -> QuerySet[Any]:
    """Newest first, with the number of `slots_in_all`, and of those `filled`."""
    counted = Assignment.objects.filter(state=State.ANSWERED, slot__isnull=False)
    filled, slots = (
        Coalesce(rows.filter(round=OuterRef("pk")).values("round").annotate(n=Count("*")).values("n"), 0)
        for rows in (counted, Slot.objects.all())
    )
    return study.rounds.annotate(filled=filled, slots_in_all=slots).order_by("-pk")


def people_at_work(*, round: Round) -> QuerySet[Any]:
    """Those who hold slots, and so are working or stalled. It starts from the slots, which are few."""
    holders = round.assignments.filter(state=State.WAITING, slot__isnull=False).values("annotator")
    return annotators_with_progress(round=round).filter(pk__in=holders)


def given_answers(*, of: Annotator | Item | Round) -> QuerySet[Any]:
    """Answers and skips, with their `status`."""
    given = of.assignments.filter(state__in=[State.ANSWERED, State.SKIPPED])
    return given.select_related("item", "annotator").annotate(status=answer_status())


def count_belongings(*, of: Study | Round) -> Counter[str]:
    """What deleting would take."""
    rounds = Round.objects.filter(pk=of.pk) if isinstance(of, Round) else of.rounds.all()
    answers = Assignment.objects.filter(round__in=rounds, state=State.ANSWERED)
    return Counter(
        rounds=rounds.count(),
        items=Item.objects.filter(round__in=rounds).count(),
        answers=answers.count(),
        **Annotator.objects.filter(round__in=rounds).aggregate(links=Count("pk"), people=Count("started_at")),
    )


def commented(*, round: Round) -> list[int]:
    """The keys of answers and skips that have a comment, newest first."""
    given = round.assignments.filter(state__in=[State.ANSWERED, State.SKIPPED]).exclude(comment="")
    return sorted(given.values_list("pk", flat=True), reverse=True)
