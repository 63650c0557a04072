"""A researcher's long commands, run while annotators work."""

from benchmarks.harness.annotators import Annotator, Crowd
from benchmarks.harness.servers import wait_until


def answer_during_chores(site, *, links, large_pool):
    """Twenty people answer, a page a second each, throughout an import, an export and a backup."""
    with Crowd(list(map(Annotator, links)), at_once=20, think=1, seconds=400) as crowd:
        wait_until(lambda: len(crowd.acknowledged) >= 20, "the first answers")
        with site.begin("import", "large", large_pool) as first:
            site.run("export", "study", "--what", "answers")
            site.run("backup", "early.zip")
            assert first.wait() == 0, first.stderr.read()
        with site.begin("export", "large", "--what", "candidates", "--out", "large.csv") as second:
            site.run("backup", "late.zip")
            assert second.wait() == 0, second.stderr.read()
        assert crowd.is_working(), "the round ran out before the commands ended"
        crowd.stop()
    return crowd
