"""The parts of a round's report that are the same for every task."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analysis.reports import cells
from analysis.reports.background import background_table
from analysis.reports.document import Document, Row, Table
from analysis.reports.grids import ALL, method_name

if TYPE_CHECKING:
    import pandas as pd

Description = dict[str, Any]
SIMULATED = "These answers are simulated: no person gave them."


def notices_for(answers: "pd.DataFrame", description: Description | None) -> list[str]:
    marks = answers["simulated"].unique() if "simulated" in answers else []
    marked = any(str(mark).lower() in ("yes", "true", "1") for mark in marks)
    return [SIMULATED] if marked or description and description["simulated"] else []


def finish_report(document: Document, answers: "pd.DataFrame", description: Description | None) -> Document:
    """A task's document with its notices and the annotators' background."""
    notices = list(dict.fromkeys(notices_for(answers, description) + document.notices))
    if not description or not description["background"]:
        return replace(document, notices=notices)
    table, rows = background_table(description["background"])
    return Document(document.title, notices, [*document.blocks, table], document.rows + rows)


def candidates_table(description: Description) -> tuple[Table, list[Row]]:
    """The size of the pool, and what the round drew from it, for each method, period and corpus."""
    pool = Counter({_place(line): line["count"] for line in description["pool"]})
    drawn = Counter(map(_place, description["items"]))
    places = sorted(pool.keys() | drawn.keys())
    shown = [0, *(column for column in (1, 2) if any(place[column] for place in places))]
    lines = []
    rows = []
    for method in dict.fromkeys(place[0] for place in places):
        own = [place for place in places if place[0] == method]
        counts = [((method_name(method), *place[1:]), pool[place], drawn[place]) for place in own]
        totals = [sum(counter[place] for place in own) for counter in (pool, drawn)]
        if len(own) > 1:
            counts.append(((method_name(method), ALL, ALL), totals[0], totals[1]))
        lines += [
            [*(labels[column] for column in shown), *map(cells.count, sizes)] for labels, *sizes in counts
        ]
        for place in own:
            measure = f"candidates:{place[2]}" if place[2] else "candidates"
            rows.append(
                Row("candidates", method, place[1] or ALL, measure, pool[place], drawn[place], pool[place])
            )
    header = [*(["Method", "Period", "Corpus"][column] for column in shown), "Candidates", "Drawn"]
    return Table("candidates", "Candidates in the pool, and in this round", header, lines, len(shown)), rows


def _place(line: dict[str, Any]) -> tuple[str, str, str]:
    return line["method"], line["period"], line["corpus"]


def item_table(items: list[tuple[str, dict[str, Any]]]) -> tuple[list[str], list[list[Any]]]:
    """The items export, from each item and the name of its round."""
    columns = ["item", "method", "period", "corpus", "word", "stratum", "inclusion_probability"]
    scores = sorted({name for _, item in items for name in item["scores"]})
    rows = [
        [
            *map(item.get, columns),
            *map(item["scores"].get, scores),
            round,
            "yes" if item["unjudgeable"] else "no",
        ]
        for round, item in items
    ]
    return [*columns, *(f"score_{name}" for name in scores), "round", "unjudgeable"], rows
