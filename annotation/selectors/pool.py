"""What a study's pool holds, from the summaries that imports leave, so that no page counts a large pool."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from annotation.models import Batch, Study


def count_rows(counts: Mapping[tuple[str, str, str], int]) -> list[dict[str, Any]]:
    return [
        {"method": method, "period": period, "corpus": corpus, "count": count}
        for (method, period, corpus), count in sorted(counts.items())
    ]


def pool_counts(*, study: Study) -> list[dict[str, Any]]:
    """Rows of method, period, corpus and count, in that order."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for batch in _batches(study):
        for row in batch.summary.get("counts", []):
            counts[row["method"], row["period"], row["corpus"]] += row["count"]
    return count_rows(counts)


def pool_scores(*, study: Study) -> dict[str, list[str]]:
    """The names of each method's scores."""
    names: dict[str, set[str]] = defaultdict(set)
    for batch in _batches(study):
        for method, scores in batch.summary.get("scores", {}).items():
            names[method].update(scores)
    return {method: sorted(names[method]) for method in sorted(names)}


def _batches(study: Study) -> QuerySet[Batch]:
    return study.batches.filter(complete=True).order_by("pk")
