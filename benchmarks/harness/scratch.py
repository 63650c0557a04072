"""An installation that a benchmark can fill, and that is never the user's own."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import django


@contextmanager
def scratch_installation():
    """Sets Django up in this process, on SQLite, and gives the data folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SENSESURVEY_DATA=folder, DJANGO_SETTINGS_MODULE="sensesurvey.settings")
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from sensesurvey import installation

        installation.prepare()
        yield Path(folder)
