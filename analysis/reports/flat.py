"""A document's unrounded figures, as JSON and CSV."""

import io
import json
import math
from typing import Any

from analysis.formats.writers import write_rows
from analysis.reports.document import Document, Row


def flat_rows(document: Document) -> list[Row]:
    """Notices come first, as rows of the table `notice`. numpy's numbers become Python's, and NaN None."""
    notices = [Row("notice", "", "", "notice", None, note=notice) for notice in document.notices]
    return notices + [Row(*map(_plain, row)) for row in document.rows]


def _plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(document: Document) -> str:
    rows = (json.dumps(row._asdict(), ensure_ascii=False) for row in flat_rows(document))
    return "[\n" + ",\n".join(rows) + "\n]\n"


def write_csv(document: Document) -> bytes:
    stream = io.BytesIO()
    write_rows(stream, Row._fields, flat_rows(document), "csv")
    return stream.getvalue()
