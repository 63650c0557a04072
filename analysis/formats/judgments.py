"""Anyone's judgments: long, with a row for each judgment, or wide, with a column for each annotator."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.formats.cells import MISSING, CellError, clean, fold, parse_number
from analysis.formats.columns import Coded, Columns, add_faults, first_rows, joint_codes, parse_values
from analysis.formats.faults import Faults, FileError, quote
from analysis.formats.tables import Column, Table, column_names, is_aside, name_key, open_table
from analysis.relatedness.options import DONT_KNOW
from analysis.reports.rounds import SIMULATED, is_simulated


def _column(names: str, *others: str) -> Column:
    name, *aliases = [stem + end for stem in names.split() for end in ("", " id", "s", " ids", " name")]
    return Column(name, (*aliases, *others), required=False)


_PEOPLE = "annotator rater coder judge worker observer reviewer labeler labeller"
ITEM = _column(
    "item instance unit subject task example hit case document doc sentence", "orig id", "id", "word"
)
ANNOTATOR = _column(f"{_PEOPLE} participant user", "amt worker ids")
LABEL = _column("label judgment judgement rating response answer annotation category choice score value code")
COLUMNS = (ITEM, ANNOTATOR, LABEL)

_PERSON = re.compile(rf"(?:{_PEOPLE.replace(' ', '|')})(?!s?$|s?ids?$|name$).+|(?:r|a|c|j|v|x|ann)\d+")
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average")
# Each is a gap to some people, and a category to others.
_DOUBTFUL = re.compile(r"[-.?\N{EN DASH}\N{EM DASH}]+|#[A-Z/0]+[!?]|[+-]?(?i:inf|infinity)")


class Judgments(NamedTuple):
    # item, annotator and label. Labels are floats if all of them are numbers. Gaps have no row.
    frame: pd.DataFrame
    # How the file was understood, for the user.
    notes: list[str]


class _Cells(NamedTuple):
    """Every place for a judgment, filled or not."""

    item: Coded
    annotator: Coded
    label: Coded
    lines: np.ndarray
    # The header of each label's column.
    column: Coded


def read_judgments(
    path: str | Path,
    *,
    item: str | None = None,
    annotator: str | None = None,
    label: str | None = None,
    wide: bool = False,
    missing: Iterable[str] = (),
    numeric: bool = False,
) -> Judgments:
    """Columns that are not named are guessed.

    `item` may name several columns, split by commas, and in a wide file so may `annotator`. `missing`
    holds further texts that mean no judgment. With `numeric`, a label that is no number is a fault.
    """
    if wide and label:
        raise InputError(
            "A wide file has its labels in the annotators' columns. Leave out --label or --wide."
        )
    named = [part for name in (item, annotator, label) if name for part in (name, *name.split(","))]
    table = open_table(Path(path), [*column_names(COLUMNS), *named], Faults())
    notes: list[str] = []
    people = [name for name in table.header if _PERSON.fullmatch(name_key(name))]
    if wide or (len(people) > 1 and not (annotator or label or _places(table, ANNOTATOR, None))):
        cells = _read_wide(table, item, annotator, notes)
    else:
        cells = _read_long(table, item, annotator, label, notes)
    gap_texts = [missing] if isinstance(missing, str) else list(missing)
    labels = _parse_labels(table, cells, gap_texts + [DONT_KNOW] * _is_export(table), numeric, notes)
    table.faults.check()
    given = labels.where(lambda value: value is not None)
    if not given.any():
        raise FileError(table.path, None, "it holds no judgments.")
    if gaps := int((~given).sum()):
        notes.append(f"Missing ratings, which are left out: {gaps:,}.")
    labels = labels.take(given)
    numbers = all(not isinstance(value, str) for value in labels.values)
    frame = {
        "item": cells.item.take(given).categorical(),
        "annotator": cells.annotator.take(given).categorical(),
        "label": labels.array(float) if numbers else labels.categorical(),
    }
    return Judgments(pd.DataFrame(frame), notes)


def _places(table: Table, column: Column, named: str | None, taken: Sequence[int] = ()) -> list[int]:
    """The places of the columns that the user named, or else of the likeliest one that is not taken."""
    if not named:
        free = replace(table, header=["" if at in taken else name for at, name in enumerate(table.header)])
        return list(free.locate([column]).values())
    whole = name_key(named) in map(name_key, table.header)
    names = [named] if whole else [name.strip() for name in named.split(",") if name.strip()] or [named]
    return [table.locate([column], {column.name: name})[column.name] for name in names]


def _names(table: Table, places: Sequence[int]) -> str:
    shown = ", ".join(quote(table.header[place]) for place in places[:12])
    return shown + (f" and {len(places) - 12:,} more" if len(places) > 12 else "")


def _read_long(
    table: Table, item: str | None, annotator: str | None, label: str | None, notes: list[str]
) -> _Cells:
    asked = dict(zip(COLUMNS, (item, annotator, label), strict=True))
    found = {column: _places(table, column, name) for column, name in asked.items() if name}
    for column in COLUMNS:
        found[column] = found.get(column) or _places(table, column, None, sum(found.values(), []))
    if lacking := [f"--{column.name}" for column in COLUMNS if not found[column]]:
        cause = (
            f"name its columns with {' and '.join(lacking)}, or add --wide if each annotator has a column. "
            f"The columns are {_names(table, [at for at, name in enumerate(table.header) if name])}."
        )
        raise FileError(table.path, table.header_line, cause)
    items, annotators, labels = (found[column] for column in COLUMNS)
    if len(annotators) > 1 or len(labels) > 1 or len({*items, *annotators, *labels}) < len(items) + 2:
        raise InputError(
            "--annotator and --label each need one column of their own. A wide file needs --wide."
        )
    exported = _is_export(table)
    ours = [name for name in ("round", "status", "simulated") if exported and name in table.header]
    if exported and not item:
        # An item's number starts again in each round.
        items = [
            at for at, name in enumerate(table.header) if name in ("round", "item", "sense", "other_sense")
        ]
    notes.append(
        f"Items are in {_names(table, items)}, annotators in {_names(table, annotators)} "
        f"and labels in {_names(table, labels)}."
    )
    places = [*annotators, *labels, *map(table.header.index, ours), *items]
    columns = Columns(table, [[place] for place in places], of="judgments")
    people, judged, *rest = columns.coded
    subjects, people, counted = _join(rest[len(ours) :]), people.unify(), np.ones(len(columns.lines), bool)
    if exported:
        people, counted = _export_rows(people, dict(zip(ours, rest, strict=False)), notes)
    for cells, place in ((subjects, items[0]), (people, annotators[0])):
        columns.refuse(counted & cells.where(lambda text: not text), "it is empty.", table.header[place])
    columns.refuse_stray_spellings(subjects, table.header[items[0]])
    columns.refuse_repeats(
        subjects.codes.astype(np.int64) * len(people.values) + people.codes,
        counted,
        lambda row: f"the judgment of item {quote(subjects(row))} by {quote(people(row))}",
    )
    header = Coded(np.zeros(counted.sum(), np.int8), [table.header[labels[0]]])
    return _Cells(
        subjects.take(counted), people.take(counted), judged.take(counted), columns.lines[counted], header
    )


def _is_export(table: Table) -> bool:
    return {"round", "item", "annotator", "status"} <= set(table.header)


def _export_rows(people: Coded, ours: dict[str, Coded], notes: list[str]) -> tuple[Coded, np.ndarray]:
    """The annotators of our own answers export, and which of its rows count."""
    counted = ours["status"].where(lambda text: fold(text) == "counted")
    if not counted.all():
        notes.append(f"Rows whose status is not 'counted', which are left out: {(~counted).sum():,}.")
    if "simulated" in ours and is_simulated(ours["simulated"].values):
        notes.append(SIMULATED)
    # Each round gives its pseudonyms afresh, so a01 of two rounds are two people.
    return _join([ours["round"], people], "/".join) if len(ours["round"].values) > 1 else people, counted


def _join(parts: list[Coded], name: Callable[[list[str]], str] = str) -> Coded:
    """One name for what several columns identify."""
    if len(parts) == 1:
        return parts[0]
    codes = joint_codes(*parts)
    rows = np.unique(first_rows(codes))
    names = zip(*(part.take(rows).array() for part in parts), strict=True)
    return Coded(codes, [name(list(each)) for each in names])


def _read_wide(table: Table, item: str | None, annotator: str | None, notes: list[str]) -> _Cells:
    width = len(table.header)
    columns = Columns(table, [range(width)], of="judgments")
    (cells,) = columns.coded
    rows = len(columns.lines)
    grid = cells.codes.reshape(rows, width)
    people = _places(table, ANNOTATOR, annotator) if annotator else []
    items = _places(table, ITEM, item, people)
    if not people:
        items, people = _guess_wide(columns, grid, items, notes)
    names = Coded(np.arange(len(people)), [table.header[place] for place in people])
    if len(people) < 2 or len({fold(name) for name in names.values}) < len(people):
        cause = "a wide file needs a header with a different name for each of two or more annotators."
        raise FileError(
            table.path, table.header_line, f"{cause} These are {_names(table, people) or 'none'}."
        )
    subjects = Coded(np.arange(rows), [f"line {line}" for line in columns.lines.tolist()])
    if items:
        subjects = _join([Coded(grid[:, place], cells.values) for place in items])
        name = table.header[items[0]]
        columns.refuse(subjects.where(lambda text: not text), "it is empty.", name)
        columns.refuse_repeats(
            subjects.codes, subjects.where(bool), lambda row: f"item {quote(subjects(row))}"
        )
    if _SUMMARY.fullmatch(fold(last := cells.values[grid[-1, 0]])) and (grid == grid[-1, 0]).sum() == 1:
        table.faults.add(table.path, int(columns.lines[-1]), f"{quote(last)} is no item. Delete the row.")
    where = f"in {_names(table, items)}" if items else "rows"
    notes.append(f"Items are {where}, and the annotators are the columns {_names(table, people)}.")
    by_cell = names.take(np.tile(names.codes, rows))
    labels = Coded(grid[:, people].ravel(), cells.values)
    return _Cells(
        subjects.take(np.arange(rows).repeat(len(people))),
        by_cell,
        labels,
        columns.lines.repeat(len(people)),
        by_cell,
    )


def _guess_wide(
    columns: Columns, grid: np.ndarray, items: list[int], notes: list[str]
) -> tuple[list[int], list[int]]:
    """The item's columns and the annotators'. Annotators share their labels; ids and remarks do not."""
    table = columns.table
    keys = [name_key(name) for name in table.header]
    others = [place for place, key in enumerate(keys) if key and place not in items]
    profiles = _profile_columns(columns.coded[0], grid, [at for at in range(len(keys)) if at not in items])
    plain = [place for place in others if not is_aside(table.header[place])]
    sure = [place for place in plain if _PERSON.fullmatch(keys[place])]
    # Ratings on a fine scale need never be equal.
    fine = sum(profiles[place].numeric and profiles[place].shared < 0.5 for place in plain) > len(plain) / 2

    def unclear(place: int, cause: str) -> FileError:
        name = quote(table.header[place]) if keys[place] else place + 1
        hint = "Name the annotators' columns, as in --annotator ann,bob, and the item's with --item."
        return FileError(table.path, table.header_line, f"column {name} {cause}. {hint}")

    people = []
    for place, column in profiles.items():
        rates = not column.counts_up and (column.shared >= 0.5 or (fine and column.numeric and len(sure) < 2))
        if not keys[place] and rates and column.filled and place > min(others, default=0):
            raise unclear(place, "holds labels, but has no name")
        if place not in plain:
            continue
        if place in sure or rates:
            people.append(place)
        elif column.counts_up and column.shared == 1 and len(sure) < 2:
            raise unclear(place, "may number the items, or rank them")
        elif not items and column.distinct and len(plain) > 2:
            items = [place]
        elif len(plain) == 2:
            people.append(place)
        elif len(sure) < 2 and not column.counts_up:
            raise unclear(place, "has labels that no other column has")
    if not items and not keys[0] and profiles[0].distinct:
        items = [0]
    if left_out := [place for place in others if place not in {*people, *items}]:
        notes.append(f"Columns that are taken for no annotator: {_names(table, left_out)}.")
    names = [table.header[place] for place in people]
    numbered = any(names == [str(n) for n in range(start, start + len(names))] for start in (0, 1))
    if not numbered and set(names) <= set(columns.coded[0].values):
        raise FileError(table.path, table.header_line, "this row holds labels. Add a header of annotators.")
    return items, people


class _Profile(NamedTuple):
    filled: int
    # The share of its filled cells whose value another column has too.
    shared: float
    numeric: bool
    distinct: bool
    counts_up: bool


def _profile_columns(cells: Coded, grid: np.ndarray, places: list[int]) -> dict[int, _Profile]:
    numbers = [_number(text) for text in cells.values]
    meanings = cells.recode(
        None if text.lower() in MISSING else fold(text) if number is None else number
        for text, number in zip(cells.values, numbers, strict=True)
    )
    found = meanings.codes.reshape(grid.shape)
    given = np.array([value is not None for value in meanings.values])
    value = np.array([value if isinstance(value, float) else np.nan for value in meanings.values])
    used = {place: found[given[found[:, place]], place] for place in places}
    counts_up = {
        place: len(codes) == len(grid) > 2
        and (np.diff(value[codes]) > 0).all()
        and not (value[codes] % 1).any()
        for place, codes in used.items()
    }
    holders = np.zeros(len(value), int)
    for place, codes in used.items():
        holders[codes] += not counts_up[place]
    return {
        place: _Profile(
            filled=len(codes),
            shared=float((holders[codes] > (not counts_up[place])).mean()) if len(codes) else 1.0,
            numeric=not np.isnan(value[codes]).any(),
            distinct=len(pd.unique(codes)) == len(grid),
            counts_up=bool(counts_up[place]),
        )
        for place, codes in used.items()
    }


def _number(text: str) -> float | None:
    with suppress(CellError):
        return parse_number(text, decimal_comma=True)
    return None


def _parse_labels(
    table: Table, cells: _Cells, missing: Iterable[str], numeric: bool, notes: list[str]
) -> Coded:
    """Each label as a number or a name, or None for a gap."""
    gaps = MISSING | {clean(text).lower() for text in missing}
    gap_numbers = {_number(text) for text in gaps} - {None}
    used, codes = np.unique(cells.label.codes, return_inverse=True)
    texts = Coded(codes, [cells.label.values[code] for code in used.tolist()])
    texts = texts.recode(
        "" if text.lower() in gaps or _number(text) in gap_numbers else text for text in texts.values
    )
    names = [
        text for text in texts.values if text and _number(text) is None and not _DOUBTFUL.fullmatch(text)
    ]
    uses = dict(zip(texts.values, texts.counts().tolist(), strict=True))
    # A few remarks in a column of numbers would each become a category.
    slips = all(uses[name] == 1 for name in names) and 10 * len(names) < len(codes) - uses.get("", 0)
    symbols = any(not any(map(str.isalnum, name)) for name in names)

    def parse(text: str) -> float | str | None:
        hint = f"If it stands for no judgment, add --missing={quote(text)}"
        if not text:
            return None
        if _DOUBTFUL.fullmatch(text) and not symbols:
            raise CellError(f"{quote(text)} may be a gap or a label. {hint}; if not, give it a name.")
        if (number := _number(text)) is None:
            if numeric:
                raise CellError(f"{quote(text)} is not a number, which this level needs. {hint}.")
            if slips:
                raise CellError(f"{quote(text)} stands alone among numbers. {hint}.")
            return text
        # Among names too, 1 and 1.0 are one label.
        return (
            repr(number).removesuffix(".0")
            if names
            else parse_number(text, decimal_comma=table.decimal_comma)
        )

    values, causes = parse_values(texts, parse)
    add_faults(
        table,
        texts.where(causes.__contains__),
        lambda at: (cells.lines[at], causes[texts(at)], cells.column(at)),
    )
    if not names:
        return texts.recode(values)
    typed = texts.recode(value or "" for value in values)
    labels = typed.unify()
    if merged := sorted(set(typed.values) - set(labels.values)):
        notes.append(f"Labels that count as their commoner spelling: {', '.join(map(quote, merged[:12]))}.")
    return labels.recode(value or None for value in labels.values)
