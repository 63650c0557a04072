"""NLTK's data packages: found where nltk looks for them, and downloaded on first use."""

import io
import logging
import os
import zipfile
from collections.abc import Iterable
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

from analysis.errors import InputError

PACKAGES_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages"

logger = logging.getLogger(__name__)


class Resource(NamedTuple):
    kind: str
    package: str
    title: str


WORDNET = Resource("corpora", "wordnet", "WordNet 3.0")
INFORMATION_CONTENT = Resource("corpora", "wordnet_ic", "WordNet's information content")
STOPWORDS = Resource("corpora", "stopwords", "NLTK's list of stop words")
TAGGER = Resource("taggers", "averaged_perceptron_tagger_eng", "NLTK's English tagger")


def require(resource: Resource) -> Traversable:
    """The resource's folder, which may be inside a zip file. It is downloaded if it is nowhere."""
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    folders = [Path(name).expanduser() for name in named if name] or [Path.home() / "nltk_data"]
    # Importing nltk takes longer than most commands do, so look in the likely places first.
    if found := _find(resource, folders):
        return found
    import nltk

    return _find(resource, map(Path, nltk.data.path)) or _download(resource, folders[0])


def _find(resource: Resource, folders: Iterable[Path]) -> Traversable | None:
    for folder in folders:
        unpacked = folder / resource.kind / resource.package
        if unpacked.is_dir():
            return unpacked
        if zipfile.is_zipfile(archive := unpacked.with_suffix(".zip")):
            return zipfile.Path(archive, f"{resource.package}/")
    return None


def _download(resource: Resource, folder: Path) -> Traversable:
    import nltk

    logger.warning("Downloading %s to %s. This happens only once.", resource.title, folder)
    complaints = io.StringIO()
    try:
        nltk.download(resource.package, download_dir=str(folder), quiet=True, print_error_to=complaints)
    except (OSError, ValueError, SyntaxError) as error:  # The last is a page that is no XML index.
        complaints.write(str(error))
    if found := _find(resource, [folder]):
        return found
    cause = " ".join(complaints.getvalue().replace("[nltk_data]", "").split())
    raise InputError(
        f"{resource.title} is not on this computer, and could not be downloaded ({cause}).\n"
        f"On a computer that is online, get {PACKAGES_URL}/{resource.kind}/{resource.package}.zip\n"
        f"and unpack it here, so that this folder exists: {folder / resource.kind / resource.package}\n"
        "If you already have it, set NLTK_DATA to your nltk_data folder."
    )
