"""SQL that is built ahead of its use, where a whole class would otherwise wait for it.

Django takes several times as long to build a statement as the database takes to run it.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import connection, connections
from django.db.models import BigIntegerField, Expression, Model, QuerySet
from django.db.models.constants import OnConflict
from django.db.models.sql import InsertQuery

from grading_site.chunking import chunks

Row = TypeVar("Row")
ROWS_A_STATEMENT = 50


class _Key(Expression):
    """Stands for an argument while the query is built."""

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`build` is called once, so it may only pass its arguments to filters, as keys to match, and may read no clock."""

    @cache
    def compiled(arguments: int) -> tuple[QuerySet[Any, Row], Any, str, Any]:
        queryset = build(*map(_Key, range(arguments)))
        compiler = queryset.query.get_compiler(queryset.db)
        sql, params = compiler.as_sql()
        return queryset, compiler, sql, params

    @wraps(build)
    def rows(*keys: int | str) -> list[Row]:
        if any(isinstance(key, int) and abs(key) > BigIntegerField.MAX_BIGINT for key in keys):
            return []
        queryset, compiler, sql, params = compiled(len(keys))
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection = connections[queryset.db]
        compiler.as_sql = lambda: (sql, [keys[each.position] if isinstance(each, _Key) else each for each in params])
        queryset.query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        return list(queryset)

    return rows


def prepare_upsert(rows: Sequence[Model], fields: Sequence[str]) -> Callable[[], None]:
    """`bulk_create` that updates `fields` where the key exists. Only the returned function needs the write lock."""
    statements = []
    for some in chunks(rows, ROWS_A_STATEMENT):
        meta = some[0]._meta
        updated = [meta.get_field(name) for name in fields]
        query = InsertQuery(
            type(some[0]), on_conflict=OnConflict.UPDATE, update_fields=updated, unique_fields=[meta.pk]
        )
        query.insert_values(meta.concrete_fields, some)
        statements += query.get_compiler(connection=connection).as_sql()

    def execute() -> None:
        with connection.cursor() as cursor:
            for sql, params in statements:
                cursor.execute(sql, params)

    return execute
