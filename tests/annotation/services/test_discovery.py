import pytest

from analysis.errors import InputError
from annotation.models import Candidate, Event
from annotation.services.discovery import discover_into_study
from annotation.services.studies import create_study

pytestmark = pytest.mark.django_db


def discover(tmp_path, study, other_words):
    for name, words in (("a", "abcdefghij"), ("b", other_words)):
        (tmp_path / f"{name}.csv").write_text(f"bank\t0\t{', '.join(words)}\n")
    return discover_into_study(
        study=study, a=tmp_path / "a.csv", b=tmp_path / "b.csv", source="senses", actor="Ada"
    )


def test_discovery_fills_the_pool_once_and_logs_its_notes(tmp_path):
    study = create_study(name="senses", task="clusters")
    assert discover(tmp_path, study, "xyz").imported.added == 1
    assert discover(tmp_path, study, "xyz").imported.added == 0
    assert list(Candidate.objects.values_list("method", "corpus", "word")) == [("mitra", "a", "bank")]
    assert "no false-alarm rate" in Event.objects.filter(action="discover", actor="Ada").first().detail


def test_finding_nothing_is_said_and_stores_nothing(tmp_path):
    with pytest.raises(InputError, match="No sense was found"):
        discover(tmp_path, create_study(name="senses", task="clusters"), "abcdefghij")
    assert not Candidate.objects.exists()
