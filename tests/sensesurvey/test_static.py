import gzip

import pytest
from django.templatetags.static import static

from sensesurvey.static import VersionedStorage


@pytest.fixture
def style(settings, tmp_path):
    settings.STATICFILES_DIRS = [tmp_path]
    path = tmp_path / "trial.css"
    path.write_text("p { color: teal }\n" * 100)
    return path


def test_static_files_come_compressed_and_may_be_kept(client, style):
    response = client.get(static("trial.css"), headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.getvalue()) == style.read_bytes()
    assert "immutable" in response["Cache-Control"]


def test_a_file_asked_for_without_its_version_is_not_kept_for_good(client, style):
    response = client.get("/static/trial.css")
    assert response.getvalue() == style.read_bytes()
    assert response["Cache-Control"] == "max-age=60, public"


def test_a_changed_file_has_a_new_address(style):
    before = VersionedStorage().url("trial.css")
    style.write_text("p { color: navy }")
    assert VersionedStorage().url("trial.css") != before
