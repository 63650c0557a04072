from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.errors import InputError
from analysis.reports.document import Document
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
        from analysis.reports.counts import counts_table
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
        self.stdout.write(text.write(Document("", blocks=[counts_table(result.counts)])))
