"""Clusters of words, from a JSON field or a table's cell, and back to a cell.

A large pool has ten million words, so a clean cluster is checked and encoded without a Python loop over
them. Anything else goes word by word, which also names the fault.
"""

import ast
import re
import unicodedata
import warnings
from contextlib import suppress
from typing import Annotated, Any

import msgspec

from analysis import limits
from analysis.formats.cells import CellError, parse_number, parse_word
from analysis.formats.faults import quote
from analysis.formats.json_lines import TOO_DEEP

Cluster = list[str] | list[tuple[str, float]]
# A table's text, or a JSON line's undecoded value.
Field = str | msgspec.Raw

_Word = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.WORD_CHARACTERS)]
_Plain = Annotated[list[_Word], msgspec.Meta(min_length=1, max_length=limits.CLUSTER_WORDS)]
_Weighted = Annotated[list[tuple[_Word, float]], msgspec.Meta(min_length=1, max_length=limits.CLUSTER_WORDS)]
_FEW = msgspec.Meta(max_length=limits.OTHER_CLUSTERS)
# By the depth of the words' list: a cluster has 1, and a list of clusters 2.
_DECODERS: dict[int, list[msgspec.json.Decoder[Any]]] = {
    1: [msgspec.json.Decoder(_Plain), msgspec.json.Decoder(_Weighted)],
    2: [
        msgspec.json.Decoder(Annotated[list[_Plain], _FEW]),
        msgspec.json.Decoder(Annotated[list[_Weighted], _FEW]),
    ],
}
_encode = msgspec.json.Encoder().encode

_OTHER_COMMAS = "\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}"
_COMMA = re.compile(f"[,{_OTHER_COMMAS}]")
_OTHER_SEPARATOR = re.compile(r"[;|\t\n]\s?\S| # ")
_BETWEEN_CLUSTERS = re.compile(r"##(?!#)")
WEIGHT = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_WEIGHTED_WORD = re.compile(rf"(.+):\s*({WEIGHT})", re.DOTALL)
DECIMAL_COMMA = re.compile(r"(:\s?-?\d+),(\d+(?:[eE][+-]?\d+)?)(?=\s|,|$)")
_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}")
_STARTS_WITH_TIME = re.compile(_TIME.pattern.encode()).match
_R_PART = re.compile(r'"(?:[^"\\]|\\.)*+"?|(c|list)\(|\)')
_LITERAL = re.compile(r"""[\[({][\s\[(]*["'\]}]|(list\(|c\()+["]""")


def encode_cluster(field: Field) -> msgspec.Raw:
    """One cluster as compact JSON, the same whatever form it came in."""
    if encoded := _encode_clean(field, depth=1):
        return encoded
    if not (cluster := _cluster(_value(field))):
        raise CellError("it is empty.")
    return msgspec.Raw(_encode(cluster))


def encode_clusters(field: Field) -> msgspec.Raw:
    """A list of clusters as compact JSON. Empty ones are left out."""
    if encoded := _encode_clean(field, depth=2):
        return encoded
    value = _value(field) or []
    if isinstance(value, str):
        value = _BETWEEN_CLUSTERS.split(value)
    # R writes a cluster of one word as a bare string, but a list of nothing else may be a single cluster.
    elif not isinstance(value, list) or (len(value) > 1 and all(isinstance(each, str) for each in value)):
        raise CellError('it must be a list of clusters, such as [["polymer", "fiber"], ["necklace"]].')
    if len(value) > limits.OTHER_CLUSTERS:
        raise CellError(f"it has more than the limit of {limits.OTHER_CLUSTERS} clusters.")
    return msgspec.Raw(_encode([cluster for cluster in map(_cluster, value) if cluster]))


def _encode_clean(field: Field, depth: int) -> msgspec.Raw | None:
    source = _as_json(field, depth) if isinstance(field, str) else field
    for decoder in _DECODERS[depth] if source else ():
        try:
            encoded = _encode(decoder.decode(source))
        except msgspec.DecodeError:
            continue
        return msgspec.Raw(encoded) if _is_tidy(encoded) else None
    return None


def _as_json(text: str, depth: int) -> bytes:
    """A cell in the usual form, rewritten as JSON; or nothing, if it needs a closer look."""
    cell = text.encode()
    if len(cell.translate(None, b'"\\[({;|')) < len(cell) or any(map(text.__contains__, _OTHER_COMMAS)):
        return b""
    if b"#" in cell and (depth == 1 or cell.count(b"#") != 2 * cell.count(b"##")):
        return b""
    clusters = [cluster.strip() for cluster in cell.replace(b", ", b",").split(b"##")]
    if any(b" " in cluster and b"," not in cluster for cluster in clusters):
        return b""
    if b":" not in cell:
        lists = b'["%b"]' % b'"]#["'.join(clusters).replace(b",", b'","')
    elif not any(map(_STARTS_WITH_TIME, clusters)):
        lists = b'[["%b]]' % b']]#[["'.join(clusters).replace(b",", b'],["').replace(b":", b'",')
    else:
        return b""
    return lists if depth == 1 else b"[%b]" % lists.replace(b"#", b",")


def _is_tidy(encoded: bytes) -> bool:
    """Whether `parse_word` would leave every word as it is."""
    if b"\\" in encoded or b"\x7f" in encoded:
        return False
    if b" " in encoded and (b'" ' in encoded or b' "' in encoded or b"  " in encoded):
        return False
    if encoded.isascii():
        return True
    text = encoded.decode()
    return text.isprintable() and unicodedata.is_normalized("NFC", text)


def _value(field: Field) -> Any:
    return parse_literal(field) if isinstance(field, str) else decode_field(field)


def decode_field(field: msgspec.Raw) -> Any:
    try:
        return msgspec.json.decode(field)
    except msgspec.DecodeError as error:
        raise CellError("it holds too large a number.") from error
    except RecursionError as error:
        raise CellError(TOO_DEEP) from error


def parse_literal(text: str) -> Any:
    """The list or dictionary that JSON, pandas or R wrote into a cell; any other text as it is."""
    if not _LITERAL.match(text):
        return text
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text)
    # Python's parser needs hundreds of bytes for each character.
    if len(text) <= limits.LITERAL_CHARACTERS:
        source = _R_PART.sub(_from_r, text) if text[0].isalpha() else text
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError):
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(source)
            return msgspec.json.decode(_encode(value))
    return text


def _from_r(part: re.Match[str]) -> str:
    return "[" if part[1] else "]" if part[0] == ")" else part[0]


def _cluster(value: Any) -> Cluster:
    if isinstance(value, str):
        entries = _split_cell(value)
    elif isinstance(value, dict):
        entries = list(value.items())
    elif isinstance(value, list) or value is None:
        entries = value or []
    else:
        raise CellError(f"{quote(value)} is not a list of words.")
    if len(entries) > limits.CLUSTER_WORDS:
        raise CellError(f"a cluster has more than the limit of {limits.CLUSTER_WORDS:,} words.")
    plain = [entry for entry in entries if not isinstance(entry, list | tuple)]
    if len(plain) == len(entries):
        return [_word(entry) for entry in entries]
    if plain:
        raise CellError(f"{quote(plain[0])} has no weight, while other words of its cluster do.")
    return [_weighted_word(entry) for entry in entries]


def _word(entry: Any) -> str:
    if not isinstance(entry, str):
        raise CellError(f"{quote(_encode(entry).decode())} is not a word. Put words in double quotes.")
    if not entry.strip():
        raise CellError("one of its words is empty.")
    return parse_word(entry)


def _weighted_word(entry: list[Any] | tuple[Any, ...]) -> tuple[str, float]:
    if len(entry) != 2 or not isinstance(entry[1], str | int | float):
        raise CellError(
            f'{quote(_encode(entry).decode())} is neither a word nor a pair such as ["bank", 0.9].'
        )
    return _word(entry[0]), parse_number(str(entry[1]))


def _split_cell(text: str) -> list[Any]:
    text = text.strip()
    if _LITERAL.match(text):
        raise CellError(f"{quote(text)} starts as a list does, but can't be read as one. Write: a, b, c.")
    if _BETWEEN_CLUSTERS.search(text):
        raise CellError("it holds ##, which splits clusters, but a candidate has one cluster.")
    entries = [entry for part in _COMMA.split(DECIMAL_COMMA.sub(r"\1.\2", text)) if (entry := part.strip())]
    if len(entries) == 1 and (len(text.split()) > 4 or text.count(":") > 2):
        raise CellError(f"split the words of {quote(text)} by commas.")
    if joined := next(filter(_OTHER_SEPARATOR.search, entries), None):
        raise CellError(f"split the words of {quote(joined)} by commas, and clusters by ##.")
    pairs = [None if _TIME.fullmatch(entry) else _WEIGHTED_WORD.fullmatch(entry) for entry in entries]
    if any(pairs):
        pairs = [_WEIGHTED_WORD.fullmatch(entry) for entry in entries]
    return [pair.groups() if pair else entry for pair, entry in zip(pairs, entries, strict=True)]


def format_clusters(clusters: list[Cluster], *, single: bool = False) -> str:
    """A cell that reads back as these clusters: as people type them, or JSON where that can't hold them."""
    text = " ## ".join(
        ", ".join(entry if isinstance(entry, str) else f"{entry[0]}:{entry[1]!r}" for entry in cluster)
        for cluster in clusters
    )
    exact = _encode(clusters[0] if single else clusters)
    with suppress(CellError):
        if bytes(encode_cluster(text) if single else encode_clusters(text)) == exact:
            return text
    return exact.decode()
