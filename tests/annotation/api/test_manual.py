import re
import shutil

import pytest

from annotation.jobs import run_job
from annotation.models import Job, Round
from tests import factories
from tests.conftest import ROOT


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_manuals_example_ends_in_the_answers_and_the_report(
    token_for, live_server, tmp_path, monkeypatch
):
    before, after = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL
    )
    shutil.copy(ROOT / "annotation" / "demo" / "books-vs-news.jsonl", tmp_path / "candidates.jsonl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENSESURVEY_URL", live_server.url)
    monkeypatch.setenv("MY_TOKEN", token_for("me"))
    notebook = {}

    with monkeypatch.context() as patch:
        # The test's server has no worker, so the job runs while the example waits for it.
        patch.setattr("time.sleep", lambda _: run_job.call(Job.objects.get().pk))
        exec(before, notebook)
    factories.finish_round(Round.objects.get())
    exec(after, notebook)

    assert (len(notebook["links"]), len(notebook["answers"])) == (27, 540)
    assert (
        list(notebook["report"].query("table == 'accuracy' and measure == 'overall_majority'").total)
        == [60] * 3
    )
