"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from analysis import limits
from analysis.formats.cells import CellError
from analysis.formats.faults import Faults, FileError
from analysis.formats.text import read_lines
from analysis.progress import Progress, silent

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_TEXT = msgspec.json.Decoder(str)
_ONE_A_LINE = (
    "JSON Lines needs one whole object on each line. "
    'Save it with to_json(orient="records", lines=True) in pandas, or stream_out() in R.'
)
TOO_DEEP = f"lists or objects are nested deeper than the limit of {limits.NESTING}."


def read_objects(
    path: Path, faults: Faults, progress: Progress = silent
) -> Iterator[tuple[int, dict[str, msgspec.Raw]]]:
    """Each line's fields, undecoded: a number stays as it was typed, and a reader decodes it once."""
    for count, (number, line) in enumerate(read_lines(path, progress)):
        if not count and (line.strip() == "{" or line.lstrip().startswith("[")):
            raise FileError(path, number, _ONE_A_LINE)
        try:
            fields = _decode(line)
        except json.JSONDecodeError as error:
            faults.add(path, number, f"this is not JSON: {error.msg.removesuffix(' at')}.", str(error.colno))
        except RecursionError:
            faults.add(path, number, TOO_DEEP)
        except msgspec.ValidationError:
            faults.add(path, number, _ONE_A_LINE)
        except ValueError:
            faults.add(path, number, "it holds half of a Unicode pair, or a number that is too long.")
        else:
            yield number, fields


def _decode(line: str) -> dict[str, msgspec.Raw]:
    try:
        return _FIELDS.decode(line)
    except msgspec.DecodeError:
        # Python writes NaN for a missing number, which only its own parser reads.
        value = json.loads(line.lstrip("\ufeff"), parse_constant=lambda name: None if name == "NaN" else name)
        return _FIELDS.decode(msgspec.json.encode(value))


def field_text(field: msgspec.Raw) -> str:
    """A string's text, nothing for null, and any other value as it was typed."""
    typed = bytes(field)
    if typed[:1] == b'"':
        return _TEXT.decode(typed)
    return "" if typed == b"null" else typed.decode()


def check_nesting(value: Any, depth: int = 1) -> None:
    if isinstance(value, dict | list | tuple):
        if depth >= limits.NESTING:
            raise CellError(TOO_DEEP)
        for member in value.values() if isinstance(value, dict) else value:
            check_nesting(member, depth + 1)
