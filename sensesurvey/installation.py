"""The data folder, its database and its address."""

from collections.abc import Iterable

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from analysis.errors import InputError
from sensesurvey import __version__
from sensesurvey.environment import write_privately


def prepare() -> None:
    """Create the database or, after a backup, migrate it."""
    if _is_current():
        return
    from filelock import FileLock

    with FileLock(settings.DATA_DIR / "setup.lock"):
        # Another command may have done it while this one waited.
        if not _is_current():
            call_command("migrate", verbosity=0, skip_checks=True)


def _is_current() -> bool:
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader.applied_migrations, executor.loader, what="This installation's data")
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def refuse_newer(applied: Iterable[tuple[str, str]], loader: MigrationLoader, *, what: str) -> None:
    known = set(loader.disk_migrations).union(*(each.replaces for each in loader.disk_migrations.values()))
    if unknown := sorted(set(applied) - known):
        raise InputError(
            f"{what} comes from a newer sensesurvey: this one, {__version__}, does not know its change "
            f"{'.'.join(unknown[0])} and could damage it. Nothing was changed. Upgrade sensesurvey."
        )


def explain_database_error(error: Exception) -> str:
    cause = " ".join(str(error).split())
    if connection.vendor == "sqlite":
        return (
            f"Can't use the database {connection.settings_dict['NAME']}: {cause}. Check that its disk has "
            "room, that you may write to it, and that no other program holds it open."
        )
    return f"Can't use the database that DATABASE_URL names. Check the address, and that it runs.\n{cause}"


def remember_address(origin: str) -> None:
    write_privately(settings.DATA_DIR / "address", origin)


def public_url(path: str) -> str:
    """The address to send to someone, for a path on this site.

    Without SENSESURVEY_URL it is the one that the server last ran on.
    """
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    try:
        return (settings.DATA_DIR / "address").read_text(encoding="utf-8") + path
    except FileNotFoundError:
        return "http://127.0.0.1:8000" + path
