"""How the figures would move with excluded people, unjudgeable items and rulings. Raw figures stay beside."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from analysis.reports import cells
from analysis.reports.accuracy import KEY, OVERALL, PAPER_COLUMNS, REPRESENTATION
from analysis.reports.document import ALL, Block, Row
from analysis.reports.grids import Column, measure_table, pooled
from analysis.statistics.accuracy import accuracy_rows
from analysis.statistics.answers import select_counted, statuses, text
from analysis.statistics.unresolved import adjudicated_rows, unjudgeable_rows

Part = tuple[list[Block], list[Row]]


def excluded_part(answers: pd.DataFrame, raw: Sequence[Row]) -> Part:
    people = answers["annotator"][statuses(answers) == "excluded"].nunique()
    if not people:
        return [], []
    counted = select_counted(answers, with_excluded=True).answers
    rows = accuracy_rows(counted, table="accuracy_with_excluded") if len(counted) else []
    notes = [
        f"{KEY} “With” adds the answers of {cells.plural(people, 'excluded annotator')} to those that count, "
        "so an item that was judged again has more answers than usual, and a tie is no majority."
    ]
    lines = _beside({"without": raw, "with": rows})
    title = "Accuracy without and with the excluded annotators"
    return [
        measure_table("accuracy_with_excluded", title, lines, PAPER_COLUMNS, notes, ("Method", "Excluded"))
    ], rows


def skipped_part(answers: pd.DataFrame) -> Part:
    status, methods = statuses(answers), text(answers, "method")
    skips = (status == "skipped") | ((status == "unjudgeable") & (text(answers, "representative") == ""))
    bounds = unjudgeable_rows(answers)
    if not skips.any() and not bounds:
        return [], []
    asked = Counter(methods[(status != "check") & (status != "practice") & (status != "ruling")])
    skipped = Counter(methods[skips])
    rows = [
        Row("unjudgeable", method, ALL, "skips", skipped[method] / total, skipped[method], total)
        for method, total in sorted(asked.items())
    ] + bounds
    columns = [Column("skips", "Skips", cell=lambda row: cells.fraction(row.count, row.total))]
    notes = [
        "Skips are “I don't know this word”, out of all the times that a method's items were put to someone."
    ]
    if bounds:
        columns.append(Column("unjudgeable", "Unjudgeable\nitems", cell=columns[0].cell))
        columns += [
            Column(f"{measure}_if_all_{answer}", f"All {answer}", group, cells.narrow_share_cell)
            for measure, group in [("representation_majority", REPRESENTATION), ("overall_majority", OVERALL)]
            for answer in ("no", "yes")
        ]
        notes.append(
            f"The bounds are the majority shares had every unjudgeable item been a no, or a yes. {KEY}"
        )
    else:
        notes.append("Each was passed to someone else, and no item closed as unjudgeable.")
    return [measure_table("unjudgeable", "Skips and unjudgeable items", pooled(rows), columns, notes)], rows


def adjudicated_part(answers: pd.DataFrame, raw: Sequence[Row]) -> Part:
    rows = adjudicated_rows(answers)
    if not rows:
        return [], []
    columns = [Column("rulings", "Rulings", cell=lambda row: cells.count(row.count))]
    columns += [column for column in PAPER_COLUMNS if not column.measure.endswith("_average")]
    notes = [f"{KEY} “Adjudicated” puts the ruling in place of the votes on each item that has one."]
    lines = _beside({"raw": raw, "adjudicated": rows})
    title = "Accuracy before and after adjudication"
    return [measure_table("adjudicated", title, lines, columns, notes, ("Method", "Figures"))], rows


def _beside(versions: dict[str, Sequence[Row]]) -> list[Row]:
    """Each method's pooled figures in each version, with the version's name in place of the period."""
    rows = [row._replace(period=name) for name, own in versions.items() for row in pooled(own)]
    return sorted(rows, key=lambda row: row.method)
