"""Who holds which slot. Apart from `release_idle_slots`, all of this runs inside `locked(round)`.

A newcomer takes a whole planned packet. Slots that come back are loose, and go to whoever has room.
"""

import random
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import Annotator, Assignment, Item, Round, Slot
from annotation.selectors.slots import offer_slots
from annotation.services.audit import record_event
from annotation.services.locks import locked

State = Assignment.State


def hand_out(*, round: Round, annotator: Annotator) -> int:
    """Give a person as many free slots as they have room for, and say how many."""
    slots = offer_slots(round=round, annotator=annotator)
    if not slots:
        return 0
    Slot.objects.filter(pk__in=[slot.pk for slot in slots]).update(packet=None)
    own = {each.item_id: each for each in annotator.assignments.only("annotator", "item", "position")}
    fresh = []
    for slot in slots:
        if slot.item_id in own:
            again = Assignment.objects.filter(pk=own[slot.item_id].pk)
            again.update(slot=slot, state=State.WAITING, touched_at=timezone.now())
        else:
            fresh.append(Assignment(item_id=slot.item_id, slot=slot))
    if not own:
        _add_practice_and_checks(round, fresh)
    for position, assignment in enumerate(fresh, start=len(own) + 1):
        assignment.round, assignment.annotator, assignment.position = round, annotator, position
    Assignment.objects.bulk_create(fresh)
    return len(slots)


def release(assignments: QuerySet[Assignment]) -> int:
    """Put the unanswered ones' slots back in the pool."""
    waiting = assignments.filter(state=State.WAITING, slot__isnull=False)
    return waiting.update(state=State.RELEASED, former_slot=F("slot"), slot=None)


def seat(*, assignment: Assignment) -> bool:
    """Let an answer that holds no slot count, if the slot that it gave up, or a loose one, is unfilled."""
    slots = Slot.objects.filter(item_id=assignment.item_id, packet=None, holder=None)
    if assignment.former_slot and not slots.exists():
        # An answer in hand is worth more than someone else's unanswered claim.
        release(Assignment.objects.filter(slot_id=assignment.former_slot))
    slot = slots.first()
    if slot:
        Assignment.objects.filter(pk=assignment.pk).update(slot=slot)
    return bool(slot)


def settle_items(*, round: Round, items: Iterable[Any]) -> None:
    """Close unfinished items that too many people skipped, and reopen them if that no longer holds."""
    skipped = Q(assignments__state=State.SKIPPED, assignments__annotator__exclusion="")
    counted = Q(assignments__state=State.ANSWERED, assignments__slot__isnull=False)
    tallied = Item.objects.filter(pk__in=items, role=Item.Role.SAMPLE).annotate(
        skips=Count("assignments", filter=skipped), votes=Count("assignments", filter=counted)
    )
    for pk, number, was, skips, votes in tallied.values_list("pk", "number", "unjudgeable", "skips", "votes"):
        unjudgeable = skips >= round.skips_per_item and votes < round.annotators_per_item
        if unjudgeable != was:
            Item.objects.filter(pk=pk).update(unjudgeable=unjudgeable)
            release(Assignment.objects.filter(item_id=pk))
            action = "closed item as unjudgeable" if unjudgeable else "reopened item"
            record_event(subject=round, actor="sensesurvey", action=action, detail=f"item {number}")


def release_idle_slots(*, round: Round | None = None) -> int:
    """Take back the slots of people who have been away for the idle time, in one open round or in all."""
    rounds = Round.objects.filter(state=Round.State.OPEN).only("idle_minutes", "resumed_at")
    released = 0
    for each in list(rounds.filter(pk=round.pk) if round else rounds):
        cutoff = timezone.now() - timedelta(minutes=each.idle_minutes)
        if each.resumed_at and each.resumed_at > cutoff:
            continue
        active = Assignment.objects.filter(annotator=OuterRef("annotator"), touched_at__gt=cutoff)
        idle = each.assignments.filter(~Exists(active), state=State.WAITING, slot__isnull=False)
        if idle.exists():
            with locked(each):
                released += release(idle)
    return released


def _add_practice_and_checks(round: Round, assignments: list[Assignment]) -> None:
    extras = round.items.filter(role__in=[Item.Role.PRACTICE, Item.Role.CHECK]).order_by("number")
    practice = []
    for pk, role in extras.values_list("pk", "role"):
        if role == Item.Role.PRACTICE:
            practice.append(Assignment(item_id=pk))
        else:
            assignments.insert(random.randint(1, len(assignments)), Assignment(item_id=pk))
    assignments[:0] = practice
