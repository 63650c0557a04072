from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management import base
from annotation.services.audit import COMMAND_LINE
from annotation.services.judgments import import_judgments


class Command(base.Command):
    help = "Import relatedness judgments that were collected elsewhere, as a closed round."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="made if it is new")
        parser.add_argument(
            "file", type=Path, metavar="FILE", help="word, sense, other_sense, annotator, judgment"
        )
        parser.add_argument("--round", required=True, metavar="R", help="a name for the new round")

    def handle(self, *args: Any, **options: Any) -> None:
        with self.progress() as progress:
            result = import_judgments(
                study_name=options["study"],
                round_name=options["round"],
                path=options["file"],
                actor=COMMAND_LINE,
                progress=progress,
            )
        self.stdout.write(result.describe())
