import pytest
from django.core.management import CommandError, call_command

from annotation.models import Candidate
from tests.conftest import ROOT

pytestmark = pytest.mark.django_db


def test_import_ends_with_counts_by_method_period_and_corpus(capsys):
    call_command(
        "import", "study", *(str(ROOT / "fixtures" / f"candidates.{end}") for end in ("jsonl", "csv"))
    )
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Added 6 candidates to study. Left out 6 repeated rows."
    assert {"Method Corpus 1987-1995 2006-2008 Total", "lau news 1 1 2", "mitra all 1 2 3"} <= set(lines)


def test_columns_can_be_matched_by_name(tmp_path):
    path = tmp_path / "pool.csv"
    path.write_text(
        "method,corpus,Wort,cluster,other_clusters\nlau,news,Kette,Laden,Schmuck\n", encoding="utf-8"
    )
    with pytest.raises(CommandError, match="Write --column as OURS=THEIRS"):
        call_command("import", "study", str(path), "--column", "Wort")
    call_command("import", "study", str(path), "--column", "word=Wort")
    assert Candidate.objects.get().word == "Kette"
