"""Storing many rows at once, in SQL: a model instance for each would cost many times the write itself."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Model


def insert_rows(
    model: type[Model], columns: Sequence[str], rows: Iterable[tuple[Any, ...]], **same: Any
) -> None:
    """`rows` hold `columns` as the database takes them, with JSON as text.

    Every other column gets its value in `same`, or else the model's default.
    """
    others = [field for field in model._meta.fields if not field.primary_key and field.column not in columns]
    constants = tuple(
        field.get_db_prep_save(same.get(field.attname, field.get_default()), connection) for field in others
    )
    names = [connection.ops.quote_name(name) for name in (*columns, *(str(field.column) for field in others))]
    target = f"{model._meta.db_table} ({', '.join(names)})"
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + constants)
        else:
            marks = ", ".join(["%s"] * len(names))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", [row + constants for row in rows])
