"""Where results that can be computed again are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """The folder for one kind of result. It may not exist yet, and is always safe to delete."""
    data = os.environ.get("SENSESURVEY_DATA")
    root = Path(data).expanduser() / "cache" if data else user_cache_path("sensesurvey", appauthor=False)
    return root / name
