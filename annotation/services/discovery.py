"""Discovery as a way to fill a study's pool."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis.discovery.options import Input, Settings
from analysis.errors import InputError
from analysis.progress import Progress, silent
from annotation.models import Study
from annotation.services.audit import record_event
from annotation.services.imports import ImportResult, import_files


class DiscoveryResult(NamedTuple):
    imported: ImportResult
    notes: list[str]

    def describe(self) -> str:
        return " ".join([self.imported.describe(), *self.notes])


def discover_into_study(
    *,
    study: Study,
    a: Path,
    b: Path,
    actor: str,
    methods: Sequence[str] = (),
    names: tuple[str, str] | None = None,
    period: str = "",
    seed: int = 0,
    source: str = "text",
    progress: Progress = silent,
) -> DiscoveryResult:
    """Compare two corpora on all cores, and import the candidates. No method means the source's default."""
    from analysis.discovery.run import discover
    from analysis.discovery.workers import start_workers

    if study.task != "clusters":
        raise InputError(f"Discovery gives clusters to judge, but the study {study.name!r} has another task.")
    first, second = names or ("", "")
    settings = Settings(source=source, methods=tuple(methods), period=period, seed=seed)
    with start_workers() as workers:
        found = discover(Input(a, first), Input(b, second), settings, workers=workers, progress=progress)
    if not found.candidates:
        raise InputError(" ".join(["No sense was found that only one corpus has.", *found.notes]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "discovered.jsonl"
        path.write_bytes(found.json_lines())
        imported = import_files(study_name=study.name, paths=[path], actor=actor, progress=progress)
    record_event(
        subject=study, actor=actor, action="discover", detail=" ".join([f"Seed {seed}.", *found.notes])
    )
    return DiscoveryResult(imported, found.notes)
