from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management import base
from annotation.services import backups


class Command(base.Command):
    help = "Save everything to one file. The server may go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="the zip file to write, or a folder to put a dated one in"
        )
        parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        path = file / backups.dated_name("sensesurvey") if file.is_dir() else file
        with self.progress() as progress:
            manifest = backups.write_backup(path=path, overwrite=overwrite, progress=progress)
        self.stdout.write(str(path))
        self.note(f"Saved {manifest.describe()}. It holds everyone's links, so keep it private.")
