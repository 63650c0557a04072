"""Static files, compressed and cacheable, straight from the package with no collecting step."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.gzip import gzip_page
from whitenoise.middleware import WhiteNoiseMiddleware


class VersionedStorage(StaticFilesStorage):
    """A file's address changes with its content, so that browsers may keep it for good."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.url = cache(self.url)  # type: ignore[method-assign]

    def url(self, name: str | None) -> str:
        path = Path(finders.find(name or "") or "")
        return super().url(name) + (f"?v={zlib.crc32(path.read_bytes()):08x}" if path.is_file() else "")


class StaticFiles(WhiteNoiseMiddleware):
    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponseBase:
        def respond(request: HttpRequest) -> HttpResponseBase:
            return WhiteNoiseMiddleware.serve(static_file, request)

        whole = request.method == "GET" and "HTTP_RANGE" not in request.META
        response = (gzip_page(respond) if whole else respond)(request)
        if "v" in request.GET:
            response["Cache-Control"] = "max-age=31536000, public, immutable"
        return response
