"""Who may do what in a study. The workspace and the API both ask here.

A viewer reads the pool, progress, reports, pseudonymous exports and the log. A collaborator also imports,
draws, edits, sees links and the completion code, excludes and adjudicates. An owner also sees who the
annotators are, chooses the members, and deletes.
"""

from django.contrib.auth.models import User
from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When

from annotation.models import Membership, Study

Role = Membership.Role
_RANKS: dict[str, int] = {Role.VIEWER: 1, Role.COLLABORATOR: 2, Role.OWNER: 3}


class Forbidden(Exception):
    """A member asked for more than their role allows."""


def allows(role: str | None, needs: str) -> bool:
    return role is not None and _RANKS[role] >= _RANKS[needs]


def studies_of(*, user: User) -> QuerySet[Study]:
    """The studies that a person may see, each with their `role`.

    A study that a command made has no owner among its members, and belongs to the administrator.
    """
    members = Membership.objects.filter(study=OuterRef("pk"))
    role: Subquery | Case = Subquery(members.filter(user=user).values("role"))
    if user.is_superuser:
        role = Case(
            When(~Exists(members.filter(role=Role.OWNER)), then=Value(Role.OWNER.value)), default=role
        )
    return Study.objects.annotate(role=role).filter(role__isnull=False)


def find_study(*, user: User, name: str, needs: str) -> tuple[Study, str]:
    """A study and the person's role in it. To an outsider it raises `Study.DoesNotExist`."""
    if "\x00" in name:
        raise Study.DoesNotExist
    study = studies_of(user=user).get(name=name)
    role: str = study.role  # type: ignore[attr-defined]
    if not allows(role, needs):
        who = "an owner" if needs == Role.OWNER else "a collaborator or an owner"
        raise Forbidden(f"You are a {role} of this study, and only {who} can do that.")
    return study, role
