"""Arrays on disk, beside a corpus's shards. Nothing is pickled, so no cache file can run code."""

import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np

Arrays = dict[str, np.ndarray]


def cached_arrays(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays in the file, which `compute` fills first if need be."""
    if path.exists():
        with np.load(path) as stored:
            return dict(stored)
    arrays = compute()
    # Written aside and renamed, so that a stopped run leaves no broken file.
    draft = path.with_name(f"unfinished-{uuid.uuid4().hex}.npz")
    np.savez(draft, allow_pickle=False, **arrays)
    draft.replace(path)
    return arrays
