"""Adding candidates to a pool: all of an import, or none of it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from filelock import FileLock, Timeout

from analysis.candidates import CandidateRecord
from analysis.errors import InputError
from analysis.formats.cells import CellError, Spellings
from analysis.formats.text import describe_file
from analysis.progress import Progress, silent
from analysis.reports.cells import plural
from annotation.models import Batch, Candidate, Study
from annotation.selectors.pool import count_rows, pool_counts
from annotation.services.audit import record_event
from annotation.services.deletion import delete_in_chunks
from annotation.services.insertion import insert_rows
from annotation.services.studies import clean_name, create_study
from annotation.tasks import get_task

# One transaction's share. On SQLite everyone else waits for it, but each commit also rewrites
# most of the index of fingerprints.
CHUNK_ROWS = 4000
CHUNK_CHARACTERS = 5_000_000


@dataclass
class ImportResult:
    study: Study
    added: int = 0
    # Rows that the pool held already, and how many of those it holds with other scores.
    known: int = 0
    rescored: int = 0
    # Rows that repeat an earlier row of this import.
    repeated: int = 0
    # The whole pool afterwards, as `pool_counts` gives it.
    counts: list[dict[str, Any]] = field(default_factory=list)

    def describe(self) -> str:
        added = plural(self.added, "candidate") if self.added else "nothing"
        sentences = [f"Added {added} to {self.study.name}."]
        if self.known:
            sentences.append(f"Its pool already had {plural(self.known, 'candidate')} of this import.")
        if self.rescored:
            sentences.append(
                f"The scores differ for {self.rescored:,} of those, and the pool keeps the earlier scores: "
                "to use the new ones, import into a new study."
            )
        if self.repeated:
            sentences.append(f"Left out {plural(self.repeated, 'repeated row')}.")
        return " ".join(sentences)


def import_files(
    *,
    study_name: str,
    paths: Sequence[Path],
    actor: str,
    task: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> ImportResult:
    """Add the files' candidates to a study. A new study gets `task`, or cluster judgment."""
    name = clean_name(study_name)
    if not paths:
        raise InputError("Name at least one file to import.")
    files = [describe_file(path) for path in paths]
    with _turn(name, wait=True):
        _purge(name)
        batch = _begin(name, task, files)
        try:
            records = get_task(batch.study.task).read(paths=paths, columns=columns, progress=progress)
            result = _store(batch, records, actor)
        except BaseException:
            # If the database itself has failed, the next import or start purges instead.
            with suppress(DatabaseError):
                _purge(name)
            raise
    result.counts = pool_counts(study=result.study)
    return result


def purge_unfinished_imports() -> int:
    """Remove what killed imports left, and say how many there were. One that still runs is spared."""
    purged = 0
    for name in set(Batch.objects.filter(complete=False).values_list("study__name", flat=True)):
        with _turn(name, wait=False) as ours:
            purged += _purge(name) if ours else 0
    return purged


@contextmanager
def _turn(study_name: str, *, wait: bool) -> Iterator[bool]:
    """One import at a time for a study, by a lock that ends with its process.

    Otherwise one import could take another's unfinished rows as known, and lose them when that one fails.
    """
    digest = hashlib.sha256(study_name.encode()).hexdigest()[:15]
    if connection.vendor == "postgresql":
        # Other machines may share the database, and not the data folder.
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock(%s)", [int(digest, 16)])
            ours = wait or cursor.fetchone()[0]
        try:
            yield ours
        finally:
            if ours:
                with suppress(DatabaseError), connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_unlock(%s)", [int(digest, 16)])
        return
    lock = FileLock(settings.DATA_DIR / "locks" / f"import-{digest}")
    with suppress(Timeout):
        lock.acquire(blocking=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@transaction.atomic
def _begin(name: str, task: str | None, files: list[dict[str, str]]) -> Batch:
    study = Study.objects.filter(name=name).first()
    if study and task not in (None, study.task):
        raise InputError(f"The study {name!r} has the task {study.task}, not {task}. Choose another name.")
    summary = {"made_study": study is None}
    study = study or create_study(name=name, task=task or "clusters")
    return Batch.objects.create(study=study, files=files, summary=summary)


def _purge(study_name: str) -> int:
    batches = list(Batch.objects.filter(study__name=study_name, complete=False))
    for batch in batches:
        delete_in_chunks(batch.candidates.all())
        with transaction.atomic():
            batch.delete()
            if batch.summary.get("made_study"):
                unused = {"batches": None, "rounds": None, "memberships": None, "jobs": None}
                Study.objects.filter(pk=batch.study_id, **unused).delete()
    return len(batches)


def _store(batch: Batch, records: Iterable[CandidateRecord], actor: str) -> ImportResult:
    result = ImportResult(batch.study)
    earlier = pool_counts(study=batch.study)
    counts: Counter[tuple[str, str, str]] = Counter()
    score_names: dict[str, set[str]] = defaultdict(set)
    for chunk in _chunks(_distinct(records, result)):
        fresh = _unknown(chunk, result) if earlier else chunk
        insert_rows(Candidate, CandidateRecord._fields, fresh, study_id=batch.study_id, batch_id=batch.pk)
        result.added += len(fresh)
        counts.update(map(attrgetter("method", "period", "corpus"), fresh))
        for method, scores in set(map(attrgetter("method", "scores"), fresh)):
            score_names[method].update(msgspec.json.decode(scores))
    if not result.added:
        if not result.known:
            raise InputError(f"There are no candidates in {batch}.")
        batch.delete()
        return result
    added = count_rows(counts)
    _check_spellings(earlier, added)
    batch.summary = {
        "counts": added,
        "scores": {method: sorted(names) for method, names in score_names.items()},
    }
    batch.complete = True
    with transaction.atomic():
        batch.save(update_fields=["summary", "complete"])
        detail = f"{plural(result.added, 'candidate')} from {batch}"
        record_event(subject=batch.study, actor=actor, action="import", detail=detail)
    return result


def _distinct(records: Iterable[CandidateRecord], result: ImportResult) -> Iterator[CandidateRecord]:
    seen = set()
    for record in records:
        if record.fingerprint in seen:
            result.repeated += 1
        else:
            seen.add(record.fingerprint)
            yield record


def _chunks(records: Iterable[CandidateRecord]) -> Iterator[list[CandidateRecord]]:
    chunk, size = [], 0
    for record in records:
        chunk.append(record)
        size += len(record.content)
        if len(chunk) == CHUNK_ROWS or size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _unknown(chunk: list[CandidateRecord], result: ImportResult) -> list[CandidateRecord]:
    rows = Candidate.objects.filter(study=result.study, fingerprint__in=[row.fingerprint for row in chunk])
    stored = dict(rows.values_list("fingerprint", "scores"))
    result.known += len(stored)
    result.rescored += sum(stored.get(row.fingerprint, row.scores) != row.scores for row in chunk)
    return [row for row in chunk if row.fingerprint not in stored]


def _check_spellings(earlier: list[dict[str, Any]], added: list[dict[str, Any]]) -> None:
    for column in ("method", "period", "corpus"):
        spellings = Spellings()
        try:
            for row in earlier + added:
                spellings.check(row[column], "in the study's pool")
        except CellError as error:
            raise InputError(f"Column {column}: {error}") from error
