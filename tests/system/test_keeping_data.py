"""Long commands, backups and restores beside a running server."""

from collections import Counter

import pytest

from benchmarks.harness.annotators import Annotator, Crowd, votes_in
from benchmarks.harness.chores import answer_during_chores
from benchmarks.harness.servers import wait_until

pytestmark = pytest.mark.slow


def results(site):
    exports = [site.run("export", "study", "--what", what) for what in ("candidates", "items", "answers")]
    return [
        *exports,
        *(site.run("report", "study", "--round", "main", "--format", f) for f in ("json", "text")),
    ]


def test_people_go_on_answering_during_an_import_an_export_and_a_backup(site, pool_file, large_pool_file):
    """How long they wait is measured by `benchmarks.reliability`."""
    site.run("import", "study", pool_file)
    site.start()

    crowd = answer_during_chores(site, links=site.open_round("--per-method", 900), large_pool=large_pool_file)

    assert crowd.errors == []
    assert votes_in(site.export()) == Counter(crowd.acknowledged)
    assert "candidates: 103,000" in site.run("restore", "--check", "late.zip")


def test_a_backup_taken_under_load_is_the_same_on_the_other_database(make_site, database, pool_file):
    site, same = make_site(database), make_site(database)
    other = make_site("sqlite" if database == "postgresql" else "postgresql")
    site.run("import", "study", pool_file)
    site.start()
    links = site.open_round("--per-method", 120)
    backup = site.folder / "backup.zip"

    with Crowd(list(map(Annotator, links[:-1])), at_once=20, think=0.1) as crowd:
        wait_until(lambda: len(crowd.acknowledged) >= 400, "complete items")
        crowd.think = 0.5
        before = Counter(crowd.acknowledged)
        site.run("backup", backup)
        assert crowd.is_working()
        crowd.stop()
    site.kill()
    for copy in (same, other):
        copy.run("restore", backup)

    assert before <= votes_in(other.export()) <= Counter(crowd.acknowledged)
    assert site.export("items") == other.export("items")
    assert results(other) == results(same)
    other.port, other.url = site.port, site.url
    other.start()
    assert Crowd(list(map(Annotator, links)), at_once=20).run().errors == []
    assert list(Counter(row["item"] for row in other.export()).values()) == [3] * 360


def test_a_running_server_follows_a_restore(site, pool_file):
    site.run("import", "study", pool_file)
    site.start()
    links = site.open_round("--per-method", 20)
    Crowd(list(map(Annotator, links[:5])), at_once=5).run()
    before = site.export()
    site.run("backup", "backup.zip")
    Crowd(list(map(Annotator, links[5:])), at_once=5).run()
    family = site.family()

    assert "--overwrite" in site.attempt("restore", "backup.zip").stderr
    site.run("restore", "backup.zip", "--overwrite")

    assert site.export() == before
    wait_until(lambda: set(family) - set(site.family()) and site.answers(), "new web processes")
    assert Crowd(list(map(Annotator, links)), at_once=5).run().errors == []
    assert len(site.export()) == 180
