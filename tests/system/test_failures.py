"""Crashes, a full disk and a database that goes away."""

import errno
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from benchmarks.harness.annotators import Annotator, Crowd, Form, votes_in
from benchmarks.harness.servers import Site, has_ended, new_session, wait_until

pytestmark = pytest.mark.slow
YES_BUT_SAME = {"representative": "yes", "distinct": "no"}


def test_twenty_kills_under_load_lose_no_acknowledged_answer(site, pool_file):
    site.run("import", "study", pool_file)
    site.start()
    people = list(map(Annotator, site.open_round("--per-method", 400)))
    rng = random.Random(1)

    with Crowd(people, at_once=20, tries=500, seconds=500) as crowd:
        for _ in range(20):
            goal = len(crowd.acknowledged) + rng.randint(5, 50)
            wait_until(lambda goal=goal: len(crowd.acknowledged) >= goal, "answers")
            time.sleep(rng.random() / 50)
            assert crowd.is_working()
            site.kill()
            site.start()
        crowd.stop()

    export = site.export()
    assert len(crowd.errors) >= 20
    assert Counter(crowd.acknowledged) - votes_in(export) == Counter()
    assert len(export) <= len(crowd.acknowledged) + crowd.at_once
    assert max(Counter(row["item"] for row in export).values()) <= 3


def test_a_killed_import_shows_nothing_and_is_purged_at_the_next_start(make_site, pool_file, large_pool_file):
    site = make_site()
    site.run("import", "study", pool_file)

    def stored():
        with closing(sqlite3.connect(site.data / "sensesurvey.sqlite3", timeout=20)) as database:
            return database.execute("SELECT count(*) FROM annotation_candidate").fetchone()[0]

    with site.begin("import", "study", large_pool_file) as command:
        wait_until(lambda: stored() > 10_000, "the first chunks")
        command.kill()

    assert stored() > 10_000
    assert len(site.export("candidates")) == 3000
    site.start()
    wait_until(lambda: stored() == 3000, "the purge")


def check_outage(site, pool_file, *, begin, end):
    """One answer before, one that is refused and sent again from the page that says so, then the rest."""
    site.run("import", "study", pool_file)
    site.start()
    first, *others = map(Annotator, site.open_round("--per-method", 20))
    Crowd([first], at_once=1, answers=1).run()

    begin()
    try:
        # A write-ahead log can hold a few more answers in space that it already has.
        while (page := first.send(YES_BUT_SAME)).is_redirect:
            first.arrive()
    finally:
        end()

    assert page.status_code == 503
    assert "not saved, try again" in page.text.lower()
    word, first.form = first.item, Form(page)
    first.answer({})
    crowd = Crowd([first, *others], at_once=9).run()
    export = site.export()
    assert crowd.errors == []
    assert (word, "yes", "no") in votes_in(export) - Counter(crowd.acknowledged)
    assert len(export) == 180
    assert first.name.split("/")[-2] not in site.log()


@pytest.fixture
def small_disk(tmp_path):
    command = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path / "data"]
    (tmp_path / "data").mkdir()
    if sys.platform != "linux" or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield tmp_path / "data"
    subprocess.run(["umount", "--lazy", tmp_path / "data"], check=True)


def test_on_a_full_disk_the_choice_is_kept_and_the_study_goes_on_afterwards(small_disk, pool_file):
    filler = small_disk / "filler"

    def fill():
        with pytest.raises(OSError) as full:
            filler.write_bytes(bytes(32 * 2**20))
        assert full.value.errno == errno.ENOSPC

    with Site(small_disk.parent) as site:
        check_outage(site, pool_file, begin=fill, end=filler.unlink)


def test_while_postgresql_restarts_the_choice_is_kept_and_the_study_goes_on(make_site, postgres, pool_file):
    check_outage(make_site("postgresql"), pool_file, begin=postgres.stop, end=postgres.start)


def test_health_follows_the_database(make_site, postgres):
    site = make_site("postgresql")
    site.start()
    postgres.stop()
    try:
        assert new_session().get(site.url + "/healthz").status_code == 503
    finally:
        postgres.start()
    assert new_session().get(site.url + "/healthz").status_code == 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGHUP", -1), ("SIGKILL", -9)])
def test_the_server_leaves_no_process_behind(make_site, name, status):
    site = make_site()
    site.start()
    family = site.family()

    # A terminal sends Ctrl-C to every process, and a service manager or `kill` only to the first.
    for process in family if name == "SIGINT" else family[:1]:
        process.send_signal(signal.Signals[name])

    assert site.process.wait(20) == status
    wait_until(lambda: all(map(has_ended, family)), "every process to end", seconds=10)
    assert "Traceback" not in site.log()
    site.start()
