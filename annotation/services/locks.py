"""One change to a round's slots at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from annotation.models import Round


@contextmanager
def locked(round: Round) -> Iterator[None]:
    """A transaction in which `round` is fresh and no one else hands out its slots.

    PostgreSQL locks the row. SQLite ignores that, but lets in one transaction at a time.
    """
    with transaction.atomic():
        round.refresh_from_db(from_queryset=Round.objects.select_for_update(no_key=True))
        yield
