"""Invitations and reminders, by the installation's SMTP server."""

from datetime import datetime
from smtplib import SMTPDataError, SMTPNotSupportedError, SMTPRecipientsRefused
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from analysis.errors import InputError
from analysis.progress import Progress, silent
from analysis.reports.cells import plural
from analysis.sampling.summary import minutes_for
from annotation.models import Annotator, Round
from annotation.selectors.progress import annotators_with_progress, round_progress
from annotation.services.audit import record_event
from annotation.services.links import personal_url, working_links
from sensesurvey.installation import public_url

_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST)


def links_are_local() -> bool:
    """Whether links open on this computer only."""
    return urlsplit(public_url("/")).hostname in _THIS_COMPUTER


def recipients(*, round: Round, reminder: bool) -> QuerySet[Annotator]:
    """An invitation is for those who have had none; a reminder, for those who had one and are not at work."""
    if reminder:
        people = annotators_with_progress(round=round).filter(mailed_at__isnull=False)
        return people.filter(status__in=["invited", "stalled", "lapsed"]).exclude(email="")
    return working_links(round=round).filter(mailed_at=None).exclude(email="")


def check_sendable(*, round: Round, reminder: bool) -> None:
    if not is_configured():
        raise InputError("No mail server is set up. Set SENSESURVEY_SMTP_URL, or send the links yourself.")
    if links_are_local() and settings.EMAIL_HOST not in _THIS_COMPUTER:
        raise InputError("No one else could open these links. Set SENSESURVEY_URL before you mail them.")
    if round.state != Round.State.OPEN:
        raise InputError(f"Round {round.name!r} is not open, so its links would not work. Open it first.")
    if round_progress(round=round).finished:
        raise InputError("Every item has its answers, so there is nothing left to ask of anyone.")
    if not recipients(round=round, reminder=reminder).exists():
        raise InputError(
            f"No one with an email address needs {'a reminder' if reminder else 'an invitation'}."
        )


def send_links(
    *,
    round: Round,
    actor: str,
    reminder: bool = False,
    note: str = "",
    asked_at: datetime | None = None,
    progress: Progress = silent,
) -> str:
    """Send each person their own link, unless they have had mail since `asked_at`, and say how it went."""
    people = list(
        recipients(round=round, reminder=reminder).exclude(mailed_at__gte=asked_at or timezone.now())
    )
    kind, sent, refused = "reminder" if reminder else "invitation", 0, []
    try:
        with get_connection() as server:
            for done, person in enumerate(people):
                progress("Sending", done, len(people))
                try:
                    server.send_messages([_compose(round, person, reminder, note)])
                except (SMTPRecipientsRefused, SMTPDataError, SMTPNotSupportedError, ValueError):
                    refused.append(person.pseudonym)
                    continue
                Annotator.objects.filter(pk=person.pk, token=person.token).update(mailed_at=timezone.now())
                sent += 1
    except OSError as error:
        raise InputError(
            f"The mail server {settings.EMAIL_HOST} failed after {sent} of {plural(len(people), kind)}: "
            f"{error}. Check SENSESURVEY_SMTP_URL, then send again."
        ) from None
    finally:
        if sent:
            record_event(subject=round, actor=actor, action="sent mail", detail=plural(sent, kind))
    # By pseudonym, as collaborators read this too.
    trouble = (
        f" The mail server refused the mail to {', '.join(refused)}. Check the address." if refused else ""
    )
    return f"Sent {plural(sent, kind)}.{trouble}"


def _compose(round: Round, person: Annotator, reminder: bool, note: str) -> EmailMessage:
    context = {
        "name": person.name,
        "reminder": reminder,
        "note": note.strip(),
        "minutes": minutes_for(round.items_per_annotator, round.design["seconds_per_item"]),
        "link": personal_url(person),
    }
    subject = f"{'Reminder' if reminder else 'Invitation'}: {' '.join(round.wording['title'].split())}"
    return EmailMessage(subject, render_to_string("workspace/mail.txt", context), to=[person.email])
