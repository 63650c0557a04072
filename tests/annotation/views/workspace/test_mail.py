"""Invitations and reminders, through a real SMTP server on loopback."""

import email
import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from annotation.models import Job
from annotation.services import jobs, mail, rounds
from benchmarks.harness.servers import LOOPBACK, free_port
from tests import factories
from tests.annotation.views.workspace.visitors import ROUND

PEOPLE = "Zoë <zoe@example.org>\nbo@example.org\nCy <cy@example.org>\nNo Address"


class Inbox:
    def __init__(self):
        self.letters, self.unknown, self.room = [], set(), 99

    async def handle_RCPT(self, server, session, envelope, address, options):
        if len(self.letters) >= self.room:
            server.transport.close()
        if address in self.unknown:
            return "550 No such person"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"

    def names(self):
        return [address.partition("@")[0] for addresses, _ in self.letters for address in addresses]


@pytest.fixture
def inbox(settings):
    server = Controller(Inbox(), hostname=LOOPBACK, port=free_port())
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = LOOPBACK, server.port
    settings.EMAIL_USE_TLS = settings.EMAIL_USE_SSL = False
    yield server.handler
    server.stop()


@pytest.fixture
def links(owner, round, inbox):
    rounds.edit_round(round=round, actor="test", wording={"title": "Wörter\nBcc: eve@example.org"})
    return owner.open(ROUND + "links/").press("Make their links", people=PEOPLE)


def test_each_person_gets_their_own_link_and_no_one_elses(links, inbox, round):
    assert "Sent 3 invitations." in links.press("Send 3 invitations", note="From R&D <lab>").wait().text
    people = list(round.annotators.order_by("pk"))
    for (addresses, letter), person in zip(inbox.letters, people[:3], strict=True):
        text = letter.get_content()
        assert addresses == [person.email]
        assert [each for each in people if f"http://127.0.0.1:8000/a/{each.token}/" in text] == [person]
        assert "From R&D <lab>" in text
        assert (letter["Subject"], letter["Bcc"]) == ("Invitation: Wörter Bcc: eve@example.org", None)
    assert inbox.letters[0][1].get_content().startswith("Hello Zoë,")
    assert links.open(ROUND + "links/").find("tbody .tag") == ["mailed"] * 3 + ["unused"]


def test_reminders_go_to_those_who_have_not_finished(links, inbox, round):
    links.press("Send 3 invitations").wait()
    zoe, bo, _, _ = round.annotators.order_by("pk")
    factories.finish(zoe)
    factories.start(bo).assignments.update(touched_at=timezone.now() - timedelta(hours=1))
    links.open(ROUND + "links/").press("Send 2 reminders").wait()
    assert inbox.names()[3:] == ["bo", "cy"]
    assert inbox.letters[-1][1]["Subject"].startswith("Reminder: ")

    # As after a restart in the middle of the job.
    Job.objects.update(state="running")
    jobs.requeue_interrupted_jobs()
    links.wait()
    assert len(inbox.letters) == 5


def test_a_refused_address_stops_no_other(links, inbox):
    inbox.unknown = {"bo@example.org"}
    assert (
        "Sent 2 invitations. The mail server refused the mail to a02."
        in links.press("Send 3 invitations").wait().text
    )
    assert inbox.names() == ["zoe", "cy"]


def test_after_a_server_fails_only_the_rest_are_sent(links, inbox):
    inbox.room = 1
    assert "failed after 1 of 3 invitations" in links.press("Send 3 invitations").wait().text
    inbox.room = 99
    links.follow("Back to the links").press("Send 2 invitations").wait()
    assert inbox.names() == ["zoe", "bo", "cy"]


def test_nothing_is_sent_for_a_closed_round(links, inbox, round):
    rounds.close_round(round=round, actor="test")
    assert "is not open" in links.press("Send 3 invitations").text
    assert not Job.objects.exists()


def test_no_one_is_reminded_of_a_finished_round(links, inbox, round):
    links.press("Send 3 invitations").wait()
    for person in factories.invite(round, extra=4):
        factories.finish(person)
    assert "nothing left to ask" in links.open(ROUND + "links/").press("Send 3 reminders").text


def test_links_that_open_only_here_are_not_mailed_afar(links, settings, monkeypatch):
    # The links name this computer, and the test's own mail server stands for one that is elsewhere.
    settings.PUBLIC_URL = "http://localhost:8000"
    monkeypatch.setattr(mail, "_THIS_COMPUTER", ["localhost"])
    assert "No one else could open" in links.press("Send 3 invitations").text
    assert not Job.objects.exists()


def test_without_a_mail_server_the_page_says_how_to_get_one(owner, round):
    assert "SENSESURVEY_SMTP_URL" in owner.open(ROUND + "links/").text
