"""The data folder and its database."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def prepare() -> None:
    """Create or migrate the database."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


def public_url(path: str) -> str:
    """The address to send to someone, for a path on this site."""
    return (settings.PUBLIC_URL or "http://127.0.0.1:8000") + path
