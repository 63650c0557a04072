"""Which slots are free, and which of them a person may have."""

import math
from collections import Counter

from django.db.models import QuerySet

from annotation.models import Annotator, Assignment, Item, Round, Slot

State = Assignment.State


def _planned(round: Round) -> QuerySet[Slot]:
    return round.slots.filter(packet__isnull=False, item__unjudgeable=False)


def _loose(round: Round) -> QuerySet[Slot]:
    return round.slots.filter(packet=None, holder=None, item__unjudgeable=False)


def offer_slots(*, round: Round, annotator: Annotator | None) -> list[Slot]:
    """What a person would be given now, in the order to show it. None stands for a newcomer."""
    own = []
    if annotator:
        own = list(
            annotator.assignments.filter(item__role=Item.Role.SAMPLE).values_list(
                "item", "state", "item__word"
            )
        )
    in_order = _planned(round).order_by("packet", "position")
    if not own and (packet := in_order.values_list("packet", flat=True).first()) is not None:
        return list(in_order.filter(packet=packet))

    room = round.items_per_annotator - sum(state in (State.WAITING, State.ANSWERED) for _, state, _ in own)
    if room <= 0:
        return []
    lost = {item for item, state, _ in own if state == State.RELEASED}
    seen = {item for item, _, _ in own} - lost
    words = {word for item, _, word in own if item in seen}
    fields = ("pk", "item", "item__word")
    loose = list(_loose(round).order_by("position", "pk").values_list(*fields))
    wanted = Counter(item for _, item, _ in loose)
    # Their own first; then the items that lack most votes, so that as few people as possible are needed.
    loose.sort(key=lambda slot: (slot[1] not in lost, slot[2] in words, -wanted[slot[1]]))
    # Only someone who lost slots may draw on packets that are planned for people yet to come.
    spare = list(in_order.values_list(*fields)[: room + len(seen)]) if lost else []
    offered: list[Slot] = []
    for pk, item, _ in loose + spare:
        if item not in seen and len(offered) < room:
            seen.add(item)
            offered.append(Slot(pk=pk, item_id=item))
    return offered


def count_people_needed(*, round: Round) -> int:
    """How many newcomers it takes to fill every slot that no one holds."""
    loose = Counter(_loose(round).values_list("item", flat=True))
    packets = _planned(round).values("packet").distinct().count()
    return packets + max(math.ceil(loose.total() / round.items_per_annotator), *loose.values(), 0)
