"""What people meet when they start the server."""

import re
import socket
import sys
from contextlib import ExitStack

import pytest

from benchmarks.harness import pools
from benchmarks.harness.annotators import Annotator, Crowd
from benchmarks.harness.servers import LOOPBACK, new_session, wait_until


def test_serve_prints_working_links_and_a_second_server_is_refused(make_site):
    site = make_site()
    site.start()
    link = wait_until(lambda: re.search(r"one-time link: (\S+)", site.log()), "the link")[1]

    assert link.startswith(site.url)
    assert "Make the first account" in new_session().get(link).text
    assert new_session().get(link, headers={"Host": "other.localhost"}).status_code == 400
    assert f"Port {site.port} is taken" in site.attempt("serve", "--port", site.port).stderr


@pytest.mark.slow
def test_stalled_and_oversized_requests_hold_up_no_one(make_site):
    site = make_site()
    site.run("import", "study", pools.EXAMPLE)
    site.start()
    first, second, *_ = site.open_round()

    def announce(length):
        connection = socket.create_connection((LOOPBACK, site.port), timeout=30)
        path = first.removeprefix(site.url)
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()
        )
        return connection

    with announce(100), announce(10**12) as oversized:
        assert oversized.recv(12) == b"HTTP/1.1 413"
        crowd = Crowd([Annotator(second)], at_once=1).run()
    assert (crowd.errors, len(crowd.acknowledged)) == ([], 20)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_a_class_with_many_open_connections_is_served_under_a_low_limit_on_files(make_site):
    site = make_site()
    site.program[:0] = ["sh", "-c", 'ulimit -S -n 256 && exec "$@"', "sh"]
    site.start()
    with ExitStack() as idle:
        for _ in range(400):
            idle.enter_context(socket.create_connection((LOOPBACK, site.port)))
        assert new_session().get(site.url + "/healthz", timeout=20).status_code == 200
