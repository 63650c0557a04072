"""A file as numbered rows of cells, before anything is known about its header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from analysis import limits
from analysis.formats.faults import Faults, FileError
from analysis.formats.json_lines import field_text, read_objects
from analysis.formats.text import open_binary, open_text, read_lines, too_many_rows
from analysis.progress import Progress, silent

Row = tuple[int, list[str]]

SAMPLE_ROWS = 60
# Where two fit a file equally, the earlier wins: a comma is the likeliest to be part of a cell.
_SEPARATORS = "\t;,|"
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')

# A quoted cell may be as long as a line.
csv.field_size_limit(limits.LINE_BYTES)


class Grid(NamedTuple):
    """One way to read a file: with one separator, or from one sheet."""

    # The first rows that hold anything.
    sample: list[Row]
    rows: Callable[[Progress], Iterator[Row]]
    separator: str = ""
    sheet: str = ""

    def regularity(self) -> float:
        """The share of rows that have the commonest number of cells, if that is more than one."""
        widths = Counter(len(cells) for _, cells in self.sample if len(cells) > 1)
        return max(widths.values(), default=0) / max(len(self.sample), 1)


def file_kind(path: Path) -> Literal["workbook", "json", "text"]:
    """Content decides, since tools write tabs to `.csv` files and uploads lose their names."""
    with open_binary(path) as stream:
        start = stream.read(1024)
    if start.startswith(b"PK\x03\x04"):
        return "workbook"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise FileError(path, None, "this is an old or password-protected workbook. Save it as plain .xlsx.")
    named_json = path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))
    return "json" if _JSON_START.match(start) or (named_json and b"{" in start) else "text"


def read_grids(path: Path, faults: Faults, *, row_limit: int | None = None) -> list[Grid]:
    """The ways in which the file might be a table. There is at least one."""
    kind = file_kind(path)
    if kind == "workbook":
        grids = _sheet_grids(path)
    elif kind == "json":
        grids = [_json_grid(path, faults)]
    else:
        grids = _text_grids(path, row_limit or limits.ROWS)
    if not (grids := [grid for grid in grids if grid.sample]):
        faults.check()
        raise FileError(path, None, "the file is empty.")
    return grids


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def _sample(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if not is_blank(row[1])), SAMPLE_ROWS))


def _sheet_grids(path: Path) -> list[Grid]:
    from analysis.formats.workbooks import read_sheets, sheet_rows

    return [
        Grid(_sample(sheet_rows(sheet, silent)), partial(sheet_rows, sheet), sheet=name)
        for name, sheet in read_sheets(path).items()
    ]


def _json_grid(path: Path, faults: Faults) -> Grid:
    """The header, as row 0, has the fields of every line: R leaves out those that have no value."""
    names: dict[str, object] = {}
    for line, fields in read_objects(path, faults):
        names.update(fields)
        if len(names) > limits.COLUMNS:
            raise FileError(path, line, f"it has more than the limit of {limits.COLUMNS:,} fields.")
    header = list(names)

    def rows(progress: Progress) -> Iterator[Row]:
        yield 0, header
        # The pass above has counted the faults.
        for line, fields in read_objects(path, Faults(), progress):
            yield line, [field_text(fields[name]) if name in fields else "" for name in header]

    return Grid(_sample(rows(silent)), rows)


def _text_grids(path: Path, row_limit: int) -> list[Grid]:
    first = list(islice(read_lines(path), SAMPLE_ROWS))
    separators = [mark for mark in _SEPARATORS if any(mark in text for _, text in first)] or [","]
    # R's write.table puts spaces between quoted names.
    if first and re.fullmatch(r'"[^"]*"( "[^"]*")+', first[0][1]):
        separators = [" "]

    @cache
    def quoted(separator: str) -> bool:
        return separator != "\t" or _tabs_are_quoted(path, row_limit)

    def rows(separator: str, progress: Progress) -> Iterator[Row]:
        return _split(path, separator, progress, row_limit, quoted=quoted(separator))

    def sample(separator: str) -> list[Row]:
        with suppress(FileError):
            found = _sample(_split(path, separator, silent, row_limit, quoted=True))
            if not any(map(_swallowed_rows, (cells for _, cells in found))):
                return found
        return _sample(_split(path, separator, silent, row_limit, quoted=False))

    return [Grid(sample(mark), partial(rows, mark), mark) for mark in separators]


def _tabs_are_quoted(path: Path, row_limit: int) -> bool:
    """Excel, R and pandas quote cells between tabs, but to most tools a `"` there is just a letter."""
    with open_binary(path) as stream:
        if not any(b'"' in block for block in iter(partial(stream.read, limits.MEGABYTE), b"")):
            return False
    with suppress(FileError):
        return not any(
            _swallowed_rows(cells) for _, cells in _split(path, "\t", silent, row_limit, quoted=True)
        )
    return False


def _swallowed_rows(cells: list[str]) -> bool:
    return any("\t" in cell and ("\n" in cell or "\r" in cell) for cell in cells)


def _split(path: Path, separator: str, progress: Progress, row_limit: int, *, quoted: bool) -> Iterator[Row]:
    with open_text(path, progress) as stream:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = csv.reader(stream, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in reader:
                if line > row_limit:
                    raise too_many_rows(path, row_limit)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            cause = 'a cell starts with a " but does not end with one. Inside a quoted cell, write " as "".'
            raise FileError(path, line, cause) from error
