"""The WSGI application."""

import os
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application

from sensesurvey.sqlite.base import knock

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sensesurvey.settings")
_site = get_wsgi_application()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if environ["REQUEST_METHOD"] != "GET" or environ["PATH_INFO"].startswith("/a/"):
        knock()
    return _site(environ, start_response)
