"""Files of candidates. A server imports this, so it must not load pandas."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from analysis import limits
from analysis.candidates import CandidateRecord
from analysis.formats.cells import MISSING, CellError, Spellings, clean, parse_number, parse_word
from analysis.formats.clusters import Field, decode_field, encode_cluster, encode_clusters, parse_literal
from analysis.formats.faults import Faults, FileError, quote
from analysis.formats.grids import file_kind
from analysis.formats.json_lines import check_nesting, field_text, read_objects
from analysis.formats.tables import Column, column_names, match_columns, open_table, require_columns
from analysis.progress import Progress, silent
from analysis.reports.document import ALL

COLUMNS = (
    Column("method", ("system", "algorithm", "model")),
    Column("period", ("time period",), required=False),
    Column("corpus", ("source corpus",)),
    Column("other_corpus", ("reference corpus",), required=False),
    Column("word", ("target word", "target", "lemma", "headword", "term")),
    Column("cluster", ("sense cluster", "candidate cluster", "cluster words")),
    Column("other_clusters", ("other cluster", "other senses", "others")),
)
METHOD_NAMED_ALL = "reports call all methods together 'all'. Rename it."
_SCORES = Column("scores", required=False)
_OURS = frozenset(column.name for column in (*COLUMNS, _SCORES))
# `scores.gap` is how pandas and R flatten a JSON object.
_SCORE = re.compile(r"score(?:s\.|[\s_.-]+)(.+)|(score)", re.IGNORECASE)

_encode = msgspec.json.Encoder().encode


class Stored(Protocol):
    """A `CandidateRecord`, or a row of the database."""

    @property
    def method(self) -> str: ...
    @property
    def period(self) -> str: ...
    @property
    def corpus(self) -> str: ...
    @property
    def word(self) -> str: ...
    @property
    def scores(self) -> str: ...
    @property
    def content(self) -> str: ...


def make_record(
    *,
    method: str,
    period: str,
    corpus: str,
    word: str,
    scores: Mapping[str, float],
    content: Mapping[str, Any],
    further: Mapping[str, Any] | None = None,
) -> CandidateRecord:
    """Scores and `further` fields are no part of the fingerprint.

    So a file that comes back from a spreadsheet, with rounded scores or a column of notes, can't put a
    candidate into the pool, and into a sample, twice.
    """
    encoded = _encode(content)
    fingerprint = hashlib.sha256(_encode((method, period, corpus, word)) + encoded).hexdigest()[:32]
    if further:
        encoded = _encode({**content, **further})
    scored = _encode(dict(sorted(scores.items())) if len(scores) > 1 else scores)
    return CandidateRecord(fingerprint, method, period, corpus, word, scored.decode(), encoded.decode())


def candidate_fields(record: Stored) -> dict[str, Any]:
    """A candidate as a line of JSON Lines holds it."""
    content = msgspec.json.decode(record.content)
    names = {"method": record.method, "period": record.period, "corpus": record.corpus}
    names |= {"other_corpus": content.pop("other_corpus", ""), "word": record.word}
    scores = msgspec.json.decode(record.scores)
    return (
        {name: text for name, text in names.items() if text}
        | content
        | ({"scores": scores} if scores else {})
    )


def read_candidates(
    paths: Sequence[str | Path], *, columns: Mapping[str, str] | None = None, progress: Progress = silent
) -> Iterator[CandidateRecord]:
    """The candidates of all the files, as they are read. Faults are raised together, after the last row."""
    reader = _Reader(columns)
    for path in map(Path, paths):
        before, found = reader.faults.count, False
        try:
            for record in reader.read(path, progress):
                found = True
                if not reader.faults.count:
                    yield record
        except FileError as error:
            reader.faults.add(path, error.line, error.cause)
        if not found and reader.faults.count == before:
            reader.faults.add(path, None, "it holds no candidates.")
    reader.faults.check()


class Preview(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    # The file's name for each of our columns that it seems to have.
    mapping: dict[str, str]
    # The required columns that it seems to lack.
    missing: list[str]


def preview_candidates(path: Path, rows: int = 5) -> Preview:
    """The top of a file, for matching its columns to ours."""
    faults = Faults()
    if file_kind(path) == "json":
        objects = [fields for _, fields in islice(read_objects(path, faults), rows)]
        header = list({name: None for fields in objects for name in fields})
        top = [[field_text(fields[name]) if name in fields else "" for name in header] for fields in objects]
    else:
        table = open_table(path, column_names(COLUMNS), faults)
        header = [name for name in table.header if name]
        top = [
            [table.clean(cell) for name, cell in zip(table.header, cells, strict=True) if name]
            for _, cells in islice(table.rows(), rows)
        ]
    if not top:
        faults.check()
        raise FileError(path, None, "it holds no candidates.")
    try:
        mapping = {name: header[place] for name, place in match_columns(header, COLUMNS).items()}
    except CellError as error:
        raise FileError(path, None, str(error)) from error
    missing = [column.name for column in COLUMNS if column.required and column.name not in mapping]
    return Preview(header, top, mapping, missing)


class _Layout(NamedTuple):
    """What each place in a row holds."""

    header: Sequence[str]
    places: dict[str, int]
    scores: dict[str, int]
    further: dict[str, int]
    decimal_comma: bool = False


class _Reader:
    def __init__(self, mapping: Mapping[str, str] | None) -> None:
        self.mapping = mapping or {}
        self.faults = Faults()
        self.spellings = {name: Spellings() for name in ("method", "period", "corpus", "scores")}
        self.spellings["other_corpus"] = self.spellings["corpus"]
        # Names repeat on every row, and are checked, and reported, once.
        self.names: dict[tuple[str, str | bytes], str] = {}
        self.path, self.line = Path(), 0

    def read(self, path: Path, progress: Progress) -> Iterator[CandidateRecord]:
        self.path = path
        rows = self._json_rows(progress) if file_kind(path) == "json" else self._table_rows(progress)
        for layout, fields in rows:
            if record := self._record(layout, fields):
                yield record

    def _json_rows(self, progress: Progress) -> Iterator[tuple[_Layout, Sequence[Field]]]:
        layout_of = lru_cache(maxsize=100)(self._layout)
        for line, fields in read_objects(self.path, self.faults, progress):
            self.line = line
            try:
                layout = layout_of(tuple(fields), strict=False)
            except CellError as error:
                self.faults.add(self.path, self.line, str(error))
            else:
                yield layout, list(fields.values())

    def _table_rows(self, progress: Progress) -> Iterator[tuple[_Layout, Sequence[Field]]]:
        table = open_table(self.path, column_names(COLUMNS, self.mapping), self.faults)
        try:
            layout = self._layout(table.header, strict=True)._replace(decimal_comma=table.decimal_comma)
        except CellError as error:
            raise FileError(self.path, table.header_line, str(error)) from error
        for line, cells in table.rows(progress):
            self.line = line
            yield layout, list(map(table.clean, cells))

    def _layout(self, header: Sequence[str], strict: bool) -> _Layout:
        """A line of JSON may lack an optional field that the mapping names. A `strict` header may not."""
        if len(header) > limits.COLUMNS:
            raise CellError(f"it has more than the limit of {limits.COLUMNS:,} fields.")
        optional = {column.name for column in COLUMNS if not column.required}
        mapping = {
            ours: theirs if strict or ours not in optional or theirs in header else ""
            for ours, theirs in self.mapping.items()
        }
        places = match_columns(header, [*COLUMNS, _SCORES], mapping)
        require_columns(header, COLUMNS, places)
        layout = _Layout(header, places, {}, {})
        for place, name in enumerate(map(clean, header)):
            if name and place not in places.values():
                score = _SCORE.fullmatch(name)
                group = layout.scores if score else layout.further
                # A field that the mapping passed over must not pose as ours in an export.
                key = _score_name(score) if score else f"original_{name}" if name in _OURS else name
                if group.setdefault(key, place) != place:
                    raise CellError(f"2 columns are named {quote(name)}. Rename one.")
        return layout

    def _record(self, layout: _Layout, fields: Sequence[Field]) -> CandidateRecord | None:
        before = self.faults.count
        values: dict[str, Any] = {}
        scores: dict[str, float] = {}
        further: dict[str, Any] = {}
        for name, place in layout.places.items():
            try:
                if name == "cluster":
                    values[name] = encode_cluster(fields[place])
                elif name == "other_clusters":
                    values[name] = encode_clusters(fields[place])
                elif name == "word":
                    values[name] = parse_word(_text(fields[place]))
                elif name == "scores":
                    for score, value in _score_object(fields[place]).items():
                        self._add_score(scores, score, value, layout)
                else:
                    values[name] = self._name(name, fields[place])
            except CellError as error:
                self.faults.add(self.path, self.line, str(error), layout.header[place])
        for name, place in layout.scores.items():
            try:
                self._add_score(scores, name, _text(fields[place]), layout)
            except CellError as error:
                self.faults.add(self.path, self.line, str(error), layout.header[place])
        for name, place in layout.further.items():
            try:
                if (value := _further(name, fields[place])) not in ("", None):
                    further[name] = value
            except CellError as error:
                self.faults.add(self.path, self.line, str(error), layout.header[place])
        if self.faults.count > before:
            return None
        return make_record(
            method=values["method"],
            period=values.get("period", ""),
            corpus=values["corpus"],
            word=values["word"],
            scores=scores,
            content={
                "cluster": values["cluster"],
                "other_clusters": values["other_clusters"],
                "other_corpus": values.get("other_corpus", ""),
            },
            further=further,
        )

    def _name(self, column: str, field: Field) -> str:
        key = column, field if isinstance(field, str) else bytes(field)
        if (name := self.names.get(key)) is None:
            text = _text(field).strip()
            absent = (column == "period" and text.lower() in MISSING) or (
                column == "other_corpus" and not text
            )
            name = "" if absent else parse_word(text)
            if column == "period" and name == ALL:
                raise CellError("reports call all periods together 'all'. Leave it empty, or rename it.")
            if column == "method" and name == ALL:
                raise CellError(METHOD_NAMED_ALL)
            self.names[key] = name
            self.spellings[column].check(name, f"on line {self.line} of {self.path.name}")
        return name

    def _add_score(self, scores: dict[str, float], name: str, value: Any, layout: _Layout) -> None:
        if type(value) is not float:
            if value is None or str(value).strip().lower() in MISSING:
                return
            value = parse_number(str(value), decimal_comma=layout.decimal_comma)
        scores[self._name("scores", name)] = value


def _score_name(match: re.Match[str]) -> str:
    """A header such as `Score Other NPS` names the same score as `score_other_nps`."""
    name = match[1] or match[2]
    return name if match[0].startswith(("score_", "scores.")) else re.sub(r"[\s-]+", "_", name.lower())


def _text(field: Field) -> str:
    if isinstance(field, str):
        return field
    text = field_text(field)
    if text.startswith(("[", "{")) and not bytes(field).startswith(b'"'):
        raise CellError(f"{quote(text)} must be a single value.")
    return text


def _score_object(field: Field) -> dict[str, Any]:
    value = parse_literal(field) if isinstance(field, str) else decode_field(field)
    if isinstance(value, dict):
        return value
    if value in ("", None, []):
        return {}
    raise CellError('it must name each score, as in {"novelty": 0.93}.')


def _further(name: str, field: Field) -> Any:
    value = field if isinstance(field, str) else decode_field(field)
    if isinstance(field, str) and field.startswith(("[", "{")):
        value = parse_literal(field)
    check_nesting(value)
    if name == "examples" and value:
        # A round may show these to annotators.
        value = [value] if isinstance(value, str) else value
        if not isinstance(value, list) or not all(
            isinstance(text, str) and "\0" not in text for text in value
        ):
            raise CellError("it must be a list of sentences.")
    return value
