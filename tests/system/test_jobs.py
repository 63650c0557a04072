"""The server's job process."""

import pytest

from benchmarks.harness.servers import has_ended, wait_until

pytestmark = pytest.mark.slow

START_IMPORT = """
from django.core.files import File
from annotation.services import jobs, studies, uploads
study = studies.create_study(name="study", task="clusters")
upload = uploads.store_upload(study=study, files=[File(open({path!r}, "rb"), name="pool.jsonl")])
jobs.start_import(study=study, upload=upload, actor="test")
"""


def shell(site, code):
    return site.run("shell", "--verbosity", 0, "--command", code).strip()


@pytest.mark.parametrize("victim", ["job", "server"])
def test_a_job_that_is_killed_runs_again_and_its_process_then_ends(make_site, large_pool_file, victim):
    site = make_site()
    site.start()
    at_rest = set(site.family())
    shell(site, START_IMPORT.format(path=str(large_pool_file)))
    [job] = wait_until(lambda: set(site.family()) - at_rest, "the job process")
    wait_until(lambda: (site.data / "sensesurvey.sqlite3").stat().st_size > 10_000_000, "the first chunks")

    (job if victim == "job" else site.process).kill()
    wait_until(lambda: has_ended(job), "the job process to end", seconds=10)
    if victim == "server":
        site.process.wait()
        site.start()

    wait_until(lambda: not list(site.data.glob("files/**/pool.jsonl")), "the job to finish", seconds=240)
    wait_until(lambda: len(site.family()) == len(at_rest), "the job process to end")
    state = "job = Job.objects.get(); print(job.state, job.attempts, Candidate.objects.count())"
    assert shell(site, state) == "done 2 100000"
