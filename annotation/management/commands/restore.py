from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management import base
from annotation.services import restoring


class Command(base.Command):
    help = "Bring back a backup, on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `sensesurvey backup` wrote")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--overwrite",
            action="store_true",
            help="replace the studies and accounts here, after backing them up",
        )
        choice.add_argument("--check", action="store_true", help="only check the file, and say what it holds")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["check"]

    def handle(self, *args: Any, file: Path, overwrite: bool, check: bool, **options: Any) -> None:
        if check:
            manifest = restoring.check_backup(path=file)
            self.stdout.write(f"{file} is whole. Taken {manifest.taken_at}, with {manifest.describe()}.")
            return
        with self.progress() as progress:
            manifest, replaced = restoring.restore_backup(path=file, overwrite=overwrite, progress=progress)
        self.stdout.write(f"Restored the backup of {manifest.taken_at}, with {manifest.describe()}.")
        if replaced:
            self.note(f"What was here before is in {replaced}.")
