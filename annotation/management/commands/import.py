from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from analysis.errors import InputError
from analysis.reports.document import Document, Table
from annotation.management import base
from annotation.services.audit import COMMAND_LINE
from annotation.tasks import TASKS


class Command(base.Command):
    help = "Add candidates to a study's pool. The study is made if it is new, and a bad file stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument(
            "files",
            metavar="FILE",
            nargs="+",
            type=Path,
            help="JSON Lines, CSV, TSV or xlsx, plain or gzipped",
        )
        parser.add_argument("--task", choices=list(TASKS), help="a new study's task (default: clusters)")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="the file's name for one of our columns, as in word=lemma; may be repeated",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.reports import text
        from annotation.services.imports import import_files

        if bad := [pair for pair in options["column"] if "=" not in pair]:
            raise InputError(f"Write --column as OURS=THEIRS, such as word=lemma, not {bad[0]!r}.")
        with self.progress() as progress:
            result = import_files(
                study_name=options["study"],
                paths=options["files"],
                actor=COMMAND_LINE,
                task=options["task"],
                columns=dict(pair.split("=", 1) for pair in options["column"]),
                progress=progress,
            )
        self.stdout.write(result.describe() + "\n\n")
        self.stdout.write(text.write(Document("", blocks=[_counts_table(result.counts)])))


def _counts_table(counts: list[dict[str, Any]]) -> Table:
    labels = [name for name in ("method", "period", "corpus") if any(row[name] for row in counts)]
    totals: Counter[str] = Counter()
    for row in counts:
        totals[row["method"]] += row["count"]
    rows = [[*(row[name] for name in labels), f"{row['count']:,}"] for row in counts]
    by_method = ", ".join(f"{method} {total:,}" for method, total in totals.items())
    header = [*map(str.capitalize, labels), "Candidates"]
    return Table(
        "pool", "The pool", header, rows, len(labels), notes=[f"In all {totals.total():,}: {by_method}."]
    )
