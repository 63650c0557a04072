import re
import subprocess
import sys

import pytest
from django.core.management import call_command
from drf_spectacular.management.commands import spectacular

from annotation.models import Job


def test_the_schema_is_valid_and_needs_no_guess(tmp_path):
    call_command(spectacular.Command(), "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/studies/{study}/rounds/{round}/answers/" in (tmp_path / "schema.yml").read_text("utf-8")


@pytest.mark.browser
@pytest.mark.slow
def test_the_reference_page_needs_nothing_from_elsewhere(page, live_server, assert_accessible):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(live_server.url + "/api/v1/docs/")
    page.get_by_text("Draw a round").click()
    assert page.get_by_text("Default: 60.").is_visible()
    assert all(url.startswith(live_server.url) for url in asked)
    assert_accessible(page)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_schemathesis_finds_no_server_error_and_no_mismatch(round, token_for, live_server, tmp_path):
    parts = {
        "study": "study",
        "round": "main",
        "annotator": "a01",
        "name": "report.tex",
        "job": Job.objects.get().pk,
    }
    lines = [f'"path.{name}" = {value!r}' for name, value in parts.items()]
    (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]), "utf-8")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        live_server.url + "/api/v1/schema/",
        "--checks",
        checks,
    ]
    command += [
        "-H",
        f"Authorization: Token {token_for('owner', round.study, 'owner')}",
        "--seed",
        "1",
        "-n",
        "15",
    ]
    command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "all"]
    # Deleting comes last, so that the other calls meet real rows.
    for selection in ("--exclude-method", "--include-method"):
        run = subprocess.run(
            [*command, selection, "DELETE"], cwd=tmp_path, capture_output=True, text=True, timeout=600
        )
        assert run.returncode == 0 and re.search(r"Tested: [1-9]", run.stdout), run.stdout + run.stderr
