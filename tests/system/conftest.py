"""Real installations, in processes of their own."""

from contextlib import ExitStack
from itertools import count

import pytest

from benchmarks.harness import pools
from benchmarks.harness.postgres import Postgres, find_programs
from benchmarks.harness.servers import Site


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        pytest.skip("needs PostgreSQL's server programs")
    with Postgres() as server:
        yield server


@pytest.fixture
def make_site(request, tmp_path):
    numbers = count(1)

    def make(database="sqlite", **variables):
        if database == "postgresql":
            variables["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        return sites.enter_context(Site(tmp_path / f"site{next(numbers)}", **variables))

    with ExitStack() as sites:
        yield make


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def site(database, make_site):
    return make_site(database)


@pytest.fixture(scope="session")
def pool_file(tmp_path_factory):
    return pools.write_lines(tmp_path_factory.mktemp("pools") / "pool.jsonl", pools.make_candidates(3000))


@pytest.fixture(scope="session")
def large_pool_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pools") / "large.jsonl"
    yield pools.write_lines(path, pools.make_candidates(100_000, seed=2))
    path.unlink()
