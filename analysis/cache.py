"""Results that can be computed again. Nothing is pickled, so no cache file can run code."""

import os
import uuid
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

Arrays = dict[str, np.ndarray]


def cache_folder(name: str) -> Path:
    """The folder for one kind of result. It may not exist yet, and is always safe to delete."""
    data = os.environ.get("SENSESURVEY_DATA")
    root = Path(data).expanduser() / "cache" if data else user_cache_path("sensesurvey", appauthor=False)
    return root / name


def cached_arrays(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays in the file, which `compute` fills if it is absent or damaged."""
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        return dict(np.load(file))
    arrays = compute()
    # A cache that can't be written costs time only. The rename hides a half-written one from others.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"unfinished-{uuid.uuid4().hex}.npz")
        np.savez(draft, **arrays)  # type: ignore[arg-type]
        draft.replace(path)
    return arrays


def pack_lines(lines: Iterable[str]) -> np.ndarray:
    """As bytes, since numpy would pad every string to the longest, or pickle them."""
    return np.frombuffer("\n".join([*lines, ""]).encode(), np.uint8)


def unpack_lines(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
