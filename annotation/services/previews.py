"""The top of an uploaded file, before it is imported."""

from collections.abc import Sequence
from pathlib import Path

from analysis.errors import InputError
from analysis.formats import candidates
from analysis.formats.cells import CellError
from analysis.formats.tables import Column, match_columns
from analysis.relatedness import inventory

COLUMNS: dict[str, Sequence[Column]] = {"clusters": candidates.COLUMNS, "relatedness": inventory.COLUMNS}


def preview_file(*, task: str, path: Path) -> candidates.Preview | None:
    """None where there are no columns to match, as in a list of words."""
    if task == "clusters":
        return candidates.preview_candidates(path)
    if task not in COLUMNS:
        return None
    try:
        preview = candidates.preview_candidates(path)
        places = match_columns(preview.header, COLUMNS[task])
    except (InputError, CellError):
        # The import reads it as its task does, and names any fault.
        return None
    mapping = {name: preview.header[place] for name, place in places.items()}
    missing = [column.name for column in COLUMNS[task] if column.required and column.name not in mapping]
    return preview._replace(mapping=mapping, missing=missing) if len(preview.header) > 1 else None
