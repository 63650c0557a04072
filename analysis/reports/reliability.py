"""Agreement in a cluster round: by method and question, and by annotator."""

from collections.abc import Sequence

from analysis.reports import cells
from analysis.reports.document import Row, Table
from analysis.reports.grids import Column, measure_table, pooled

_QUESTIONS = {"q1": "Q1", "q2": "Q2"}


def kappa_table(rows: Sequence[Row]) -> Table:
    columns = [
        Column("fleiss_q1", "Q1", cell=cells.number_cell),
        Column("fleiss_q2", "Q2", cell=cells.number_cell),
        Column("fleiss_q2_with_na", "Q2 with\n“not asked”", cell=cells.number_cell),
    ]
    notes = [
        "With 95% intervals. Q2 is rated only by those who said yes to Q1, so its kappa is Gwet's "
        "generalisation to unequal numbers of raters. The last column counts “not asked” as a third category."
    ]
    rows = pooled(rows)
    names = {column.measure: column.heading.replace("\n", " ") for column in columns}
    notes += [
        f"{', '.join(filter(None, [row.method, names[row.measure]]))}: {row.note}"
        for row in rows
        if row.measure in names and row.value is not None and row.note
    ]
    return measure_table("agreement", "Agreement between annotators: Fleiss' kappa", rows, columns, notes)


def coefficients_table(rows: Sequence[Row]) -> Table:
    names = {"observed": "Observed", "alpha": "Krippendorff's alpha", "ac1": "Gwet's AC1"}
    lines = [
        row._replace(period=_QUESTIONS[question], measure=name)
        for row in pooled(rows)
        for name, _, question in [row.measure.partition("_")]
        if name in names
    ]
    columns = [Column(name, heading, cell=cells.number_cell) for name, heading in names.items()]
    title = "Agreement between annotators: other coefficients"
    return measure_table(
        "coefficients", title, lines, columns, ["With 95% intervals."], ("Method", "Question")
    )


def annotators_table(rows: Sequence[Row]) -> Table:
    def share(row: Row) -> str:
        return f"{cells.share(row.value, 0)} {cells.interval(row.low, row.high, digits=0)}".strip()

    columns = [Column("yes_q1", "Answers", cell=lambda row: cells.count(row.total))] + [
        Column(f"{measure}_{question}", heading, group, share)
        for measure, group in [("yes", "Said yes"), ("agreement", "Agreed with the others")]
        for question, heading in _QUESTIONS.items()
    ]
    notes = ["With 95% intervals. Agreement is the share of pairs with another annotator that match."]
    return measure_table("annotators", "Each annotator's answers", rows, columns, notes, ("Annotator", ""))
