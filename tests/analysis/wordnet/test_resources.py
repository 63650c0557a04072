import shutil
import urllib.error
from pathlib import Path

import nltk
import pytest

from analysis.errors import InputError
from analysis.wordnet import resources
from analysis.wordnet.nouns import load_nouns


@pytest.fixture
def empty(tiny_wordnet, tmp_path, monkeypatch):
    folder = tmp_path / "empty"
    monkeypatch.setenv("NLTK_DATA", str(folder))
    monkeypatch.setattr(nltk.data, "path", [])
    return folder


def test_a_missing_package_is_downloaded_once_and_read_from_its_zip(empty, tiny_wordnet, monkeypatch, caplog):
    calls = []

    def download(package, download_dir, **options):
        calls.append(package)
        shutil.make_archive(Path(download_dir, "corpora", package), "zip", tiny_wordnet / "corpora", package)

    monkeypatch.setattr(nltk, "download", download)
    assert len(load_nouns().synsets("chair")) == 3
    resources.require(resources.WORDNET)
    assert calls == ["wordnet"]
    assert caplog.messages == [f"Downloading WordNet 3.0 to {empty}. This happens only once."]


def test_offline_the_message_says_what_to_put_where(empty, monkeypatch):
    def unreachable(*args, **options):
        raise urllib.error.URLError("no route")

    monkeypatch.setattr(nltk, "download", nltk.downloader.Downloader(download_dir=str(empty)).download)
    monkeypatch.setattr(nltk.downloader, "urlopen", unreachable)
    with pytest.raises(InputError) as caught:
        resources.require(resources.TAGGER)
    message = str(caught.value)
    assert "no route" in message
    assert "packages/taggers/averaged_perceptron_tagger_eng.zip" in message
    assert str(empty / "taggers" / "averaged_perceptron_tagger_eng") in message


def test_a_package_elsewhere_on_nltks_path_is_used(empty, tiny_wordnet, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tiny_wordnet)])
    assert resources.require(resources.WORDNET) == tiny_wordnet / "corpora" / "wordnet"
