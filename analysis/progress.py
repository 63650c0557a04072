"""How long jobs tell a terminal or a page how far they are."""

from collections.abc import Callable

# Called with the stage's name, the work done, and the total where it is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""
