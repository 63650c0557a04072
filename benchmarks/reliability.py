"""How long annotators wait in a large class, and beside a researcher's long commands.

python -m benchmarks.reliability [--only sqlite]
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import pools
from benchmarks.harness.annotators import Annotator, Crowd, votes_in
from benchmarks.harness.chores import answer_during_chores
from benchmarks.harness.postgres import Postgres
from benchmarks.harness.servers import Site
from benchmarks.harness.targets import Targets

DATABASES = ("sqlite", "postgresql")


def measure(site, targets, *, pool, large_pool):
    site.run("import", "study", pool)
    site.start()
    links = site.open_round("--per-method", 444, name="class")
    rush = Crowd(list(map(Annotator, links)), at_once=len(links)).run()
    targets.check(
        f"{len(links)} at once, without a pause: answers", len(rush.waits) / rush.elapsed, "a second"
    )
    targets.check("  longest wait", max(rush.waits), "s")

    chores = answer_during_chores(site, links=site.open_round("--per-method", 900), large_pool=large_pool)
    targets.check("20 during import, export and backup of 100,000: answers", len(chores.waits))
    targets.check("  median wait", sorted(chores.waits)[len(chores.waits) // 2], "s")
    targets.check("  longest wait", max(chores.waits), "s", at_most=1)

    lost = Counter(rush.acknowledged + chores.acknowledged) - votes_in(site.export())
    targets.check("errors and lost answers", len(rush.errors + chores.errors) + lost.total(), at_most=0)
    for command in (["backup", "quiet.zip"], ["restore", "quiet.zip", "--overwrite"]):
        began = time.perf_counter()
        site.run(*command)
        targets.check(" ".join(command), time.perf_counter() - began, "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=DATABASES)
    only = parser.parse_args().only
    targets = Targets()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pool = pools.write_lines(folder / "pool.jsonl", pools.make_candidates(6000))
        large_pool = pools.write_lines(folder / "large.jsonl", pools.make_candidates(100_000, seed=2))
        for database in [only] if only else DATABASES:
            print(f"On {database}, at a load average of {os.getloadavg()[0]:.1f}")
            url = stack.enter_context(Postgres()).new_database() if database == "postgresql" else ""
            with Site(folder / database, DATABASE_URL=url) as site:
                measure(site, targets, pool=pool, large_pool=large_pool)
    targets.finish()


if __name__ == "__main__":
    main()
