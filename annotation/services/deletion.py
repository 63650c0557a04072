"""Deleting many rows without holding up anyone else's write."""

from typing import Any

from django.db.models import QuerySet


def delete_in_chunks(rows: QuerySet[Any], size: int = 500) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:size]):
        rows.model.objects.filter(pk__in=keys).only("pk").delete()
