"""The agreement in anyone's judgments, as a document and as flat records."""

from typing import Any

import pandas as pd

from analysis.reports import cells
from analysis.reports.document import Document, Table
from analysis.statistics.agreement import COEFFICIENTS, Agreement, by_annotator, label_shares, summarise
from analysis.statistics.ratings import Ratings

# More than this makes a table that nobody reads. The records hold every annotator.
MOST_ANNOTATORS = 100
MOST_LABELS = 5

_TITLES = {
    "observed": "Observed agreement",
    "fleiss": "Fleiss' kappa",
    "alpha": "Krippendorff's alpha ({level})",
    "ac1": "Gwet's AC1",
}


class AgreementReport:
    """`judgments` has the columns item, annotator and label."""

    def __init__(self, judgments: pd.DataFrame, level: str = "nominal") -> None:
        self.ratings = Ratings.of(judgments)
        self.level = level
        self.result: Agreement = summarise(self.ratings, level)

    def records(self) -> list[dict[str, Any]]:
        """A record for each coefficient. It has a `note` where there is something to say."""
        records = []
        for name in COEFFICIENTS:
            each = getattr(self.result, name)
            record = {"measure": name, "value": each.value, "se": each.se, "low": each.low, "high": each.high}
            records.append(record | ({"note": each.note} if each.note else {}))
        return records

    def annotator_records(self) -> list[dict[str, Any]]:
        people = self._people()
        return people.astype(object).where(people.notna(), None).to_dict("records")

    def document(self, title: str) -> Document:
        return Document(title, blocks=[self._coefficient_table(), self._annotator_table()])

    def _people(self) -> pd.DataFrame:
        people = by_annotator(self.ratings)
        if len(self.ratings.labels) <= MOST_LABELS:
            shares = label_shares(self.ratings).rename(columns=lambda label: f"share_{_name(label)}")
            people = people.join(shares, on="annotator")
        return people

    def _coefficient_table(self) -> Table:
        result, sizes = self.result, self.ratings.sizes
        rows = [
            [
                _TITLES[record["measure"]].format(level=self.level),
                cells.number(record["value"]),
                cells.number(record["se"]),
                cells.interval(record["low"], record["high"], percent=False) or cells.UNDEFINED,
            ]
            for record in self.records()
        ]
        notes = [
            f"{cells.plural(result.judgments, 'judgment')} of {cells.plural(result.items, 'item')} "
            f"({cells.span(sizes.min(initial=result.judgments), sizes.max(initial=0))} each) by "
            f"{cells.plural(result.annotators, 'annotator')}, in "
            f"{cells.plural(result.categories, 'category', 'categories')}.",
            *result.notes,
            "The standard error is over items alone, as other programs give it. The interval allows for "
            "the annotators too.",
        ]
        if self.level != "nominal":
            notes.append("Only alpha uses the level. The others ask whether two labels are equal.")
        return Table("agreement", "Agreement", ["Measure", "Value", "SE", "95% interval"], rows, notes=notes)

    def _annotator_table(self) -> Table:
        people = self._people()
        notes = ["Agreement is the share of a person's pairings with another's judgment that are equal."]
        if len(people) > MOST_ANNOTATORS:
            notes.append(
                f"These are the {MOST_ANNOTATORS} of {len(people):,} annotators who agree least. "
                "For all of them, add --only annotators --format csv."
            )
            people = people.sort_values("agreement", kind="stable").head(MOST_ANNOTATORS)
        labels = [name.removeprefix("share_") for name in people.columns if name.startswith("share_")]
        rows = [
            [str(name), cells.count(judgments), *map(cells.share, shares)]
            for name, judgments, _, _, *shares in people.itertuples(index=False)
        ]
        groups = [("", 3), ("Share of each label", len(labels))] if labels else []
        header = ["Annotator", "Judgments", "Agreement", *labels]
        return Table("annotators", "Annotators", header, rows, groups=groups, notes=notes)


def _name(label: object) -> str:
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)
