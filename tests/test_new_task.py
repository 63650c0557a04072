"""The manual's example of a third task works as it is printed."""

import io
import json
import re

import pytest
from django.core.management import call_command

from annotation.models import Round
from annotation.services.accounts import create_account
from annotation.tasks import TASKS
from tests.conftest import ROOT


def run(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


@pytest.mark.django_db
def test_one_definition_and_one_template_make_a_task(client, tmp_path, monkeypatch, settings):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "new-task.md").read_text("utf-8"), re.S))
    exec(blocks["python"], names := {})
    monkeypatch.setitem(TASKS, "usages", names["UsagePairs"]())
    (tmp_path / "survey").mkdir()
    (tmp_path / "survey" / "usages.html").write_text(blocks["html"], "utf-8")
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path]}]
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("word,first,second\nbank,a river bank,a savings bank\ncat,my cat,your cat\n", "utf-8")

    run("import", "uses", str(pairs), "--task", "usages")
    run("sample", "uses", "--round", "main")
    run("invite", "uses", "--round", "main")
    for person in Round.objects.get().annotators.all():
        page = client.post(f"/a/{person.token}/", follow=True)
        for _ in range(2):
            rating = "1" if "a river bank" in page.text else "4"
            page = client.post(page.request["PATH_INFO"], {"rating": rating}, follow=True)

    exported = map(json.loads, run("export", "uses", "--what", "answers", "--format", "jsonl").splitlines())
    assert (
        sorted((row["word"], row["rating"]) for row in exported) == [("bank", "1")] * 3 + [("cat", "4")] * 3
    )
    assert "Ordinal alpha is 1.000." in run("report", "uses", "--round", "main")
    client.force_login(create_account(name="owner", password=None))
    for address in ("pool/", "rounds/main/items/"):
        assert "bank" in client.get(f"/studies/uses/{address}").text
    assert "Ordinal alpha is 1.000." in client.get("/studies/uses/rounds/main/report/").text
