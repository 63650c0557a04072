"""The real settings, on a scratch data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["SENSESURVEY_DATA"] = tempfile.mkdtemp(prefix="sensesurvey-test-")
atexit.register(shutil.rmtree, os.environ["SENSESURVEY_DATA"], ignore_errors=True)

from sensesurvey.settings import *  # noqa: E402, F403
from sensesurvey.settings import DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads meet the real locks.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
