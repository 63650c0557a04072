"""The log of all that changes a result."""

from annotation.models import Event, Round, Study

COMMAND_LINE = "command line"


def record_event(*, subject: Study | Round, actor: str, action: str, detail: str = "") -> None:
    study_id, name = (subject.study_id, subject.name) if isinstance(subject, Round) else (subject.pk, "")
    Event.objects.create(study_id=study_id, round_name=name, actor=actor, action=action, detail=detail)
