"""The methods paragraph of a paper, filled with a cluster round's own numbers."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.reports import cells
from analysis.reports.cells import listing, plural
from analysis.reports.document import Row, Text
from analysis.reports.grids import method_name, pooled
from analysis.reports.rounds import Description, notices_for
from analysis.statistics.answers import Selection, numbers, statuses


def methods_text(
    answers: pd.DataFrame, selection: Selection, rows: Sequence[Row], description: Description | None
) -> Text:
    """It claims only what the answers and the description show."""
    sentences = [
        *notices_for(answers, description),
        *(_sampling(description) if description else ()),
        *_judging(selection, description),
        *_left_out(answers, selection),
        *_analysis(rows),
    ]
    return Text("methods", "Methods paragraph", [" ".join(sentences)])


def _sampling(description: Description) -> Iterator[str]:
    design, items = description["design"], description["items"]
    strata = design.get("strata")
    if not strata:
        return
    drawn = Counter(method_name(item["method"]) for item in items)
    pool = cells.count(sum(stratum["pool"] for stratum in strata))
    start = f"We drew {plural(len(items), 'candidate sense')} at random (seed {description['seed']})"
    if "grid" in design:
        yield f"{start} from {listing(drawn)}'s output, stratified by bands of {listing(design['grid'])}."
        if earlier := [each["round"] for each in description["earlier"]]:
            yield f"The tuning tables also use the answers of {listing(earlier)}."
        return
    shares = listing(f"{count} by {method}" for method, count in sorted(drawn.items()))
    if "paired" in design:
        yield f"{start}, in pairs, from the words that both methods flagged: {shares}."
    else:
        by_period = ", stratified by period" if len({item["period"] for item in items}) > 1 else ""
        yield f"{start} from a pool of {pool}{by_period}: {shares}."


def _judging(selection: Selection, description: Description | None) -> Iterator[str]:
    counted = selection.answers
    load = counted.groupby("annotator", observed=True).size()
    yield (
        f"{plural(selection.annotators, 'annotator')} judged {plural(selection.items, 'item')}, with "
        f"{_some(*selection.raters, 'judgment')} of each item and "
        f"{_some(load.min(), load.max(), 'item')} a person."
    )
    if not description or description["kind"] == "imported":
        yield (
            "They answered whether a cluster represents a sense of its word (Q1) and, after a yes, whether "
            "that sense differs from all the word's senses in the other corpus (Q2)."
        )
        return
    display, wording = description["design"]["display"], description["wording"]
    largest, others = display["cluster_words"], display["other_words"]
    yield (
        f"They saw the word, its cluster as a cloud of up to {plural(largest, 'word')}, and each of its "
        f"clusters in the other corpus as a cloud of up to {others}, with type size by rank and no sign of "
        "the method."
    )
    if display["sentences"]:
        yield "Example sentences were shown with the cloud."
    first, second = wording["representative"], wording["distinct"]
    yield f"They were asked “{first}” (Q1) and, after a yes, “{second}” (Q2)."
    seconds = pd.Series(numbers(counted, "seconds")).median()
    if pd.notna(seconds):
        yield f"The median time for an item was {seconds:.1f} seconds."


def _some(low: int, high: int, noun: str) -> str:
    return plural(int(low), noun) if low == high else f"{cells.span(low, high)} {noun}s"


def _left_out(answers: pd.DataFrame, selection: Selection) -> Iterator[str]:
    left = selection.left_out
    if extras := [kind for kind in ("practice", "check") if kind in left]:
        yield f"Answers to {listing(extras)} items enter no result."
    if "excluded" in left:
        people = answers["annotator"][statuses(answers) == "excluded"].nunique()
        yield f"We excluded {plural(people, 'annotator')}, with {plural(left['excluded'], 'answer')}."
    missing = {"incomplete item": selection.incomplete_items, "unjudgeable item": selection.unjudgeable_items}
    if parts := [plural(count, noun) for noun, count in missing.items() if count]:
        yield f"The figures leave out {listing(parts)}."
    if "ruling" in left:
        ruled = plural(left["ruling"], "undecided item")
        yield f"We adjudicated {ruled}, and report the result beside the raw figures."


def _analysis(rows: Sequence[Row]) -> Iterator[str]:
    yield (
        "The primary measure is the share of items to which most annotators said yes on both questions; the "
        "others are exploratory. The 95% intervals on shares are Wilson intervals that allow for variation "
        "between both items and annotators, with Satterthwaite's degrees of freedom."
    )
    pairs = len({row.method for row in rows if row.table == "comparison"})
    if pairs:
        holm = f", with Holm's correction for {pairs} pairs" if pairs > 1 else ""
        yield f"We compared methods on the primary measure by two-sided adjusted Wald tests{holm}."
    # The last of each is over all methods.
    kappas = {row.measure: row for row in pooled(rows) if row.table == "agreement"}
    parts = [
        f"{cells.number(row.value, 2)} {cells.interval(row.low, row.high, False, 2)}".strip()
        + f" for {question}"
        for question in ("Q1", "Q2")
        if (row := kappas[f"fleiss_{question.lower()}"]).value is not None
    ]
    if parts:
        yield f"Fleiss' kappa was {listing(parts)}."
