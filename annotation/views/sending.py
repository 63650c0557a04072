"""Sending a file, from a page or from the API."""

from typing import IO

from django.http import FileResponse

from annotation.services.exports import Download


def attachment(stream: IO[bytes], name: str, media_type: str) -> FileResponse:
    stream.seek(0)
    return FileResponse(stream, as_attachment=True, filename=name, content_type=media_type)


def send(download: Download) -> FileResponse:
    return attachment(download.file, download.name, download.media_type)
