"""Small tables of answers, written as strings."""

from pathlib import Path

import pandas as pd
from hypothesis import strategies as st

TABLE_4_ROW = Path(__file__).parents[3] / "fixtures" / "table4-row.csv"
CHOICES = {"Y": ("yes", "yes"), "y": ("yes", "no"), "n": ("no", None)}

patterns = st.lists(st.text("Yyn", min_size=1, max_size=5), min_size=1, max_size=12).map(" ".join)


def answers(pattern, strangers=False, **columns):
    """A group of letters is an item: Y is yes to both, y is yes and then no, and n is no.

    The first letter of every item is annotator a0's, and so on, unless all are `strangers`.
    """
    rows = [
        (f"i{item:03}", f"word{item:03}", f"a{item}-{slot}" if strangers else f"a{slot}", *CHOICES[letter])
        for item, letters in enumerate(pattern.split())
        for slot, letter in enumerate(letters)
    ]
    table = pd.DataFrame(rows, columns=["item", "word", "annotator", "representative", "distinct"])
    return table.assign(**{"method": "lau", "period": "", "corpus": "news"} | columns)


def judgments(pattern):
    """A group of characters is an item, each is one annotator's label, and a dot is a missing one."""
    rows = [
        (item, slot, None if label == "." else label)
        for item, labels in enumerate(pattern.split())
        for slot, label in enumerate(labels)
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


def joined(*tables):
    return pd.concat(tables, ignore_index=True)


def by_measure(rows, method="lau", period="all"):
    return {row.measure: row for row in rows if (row.method, row.period) == (method, period)}
