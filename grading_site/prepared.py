"""Queries that are turned into SQL once, for the requests that a whole class makes together.

Django takes several times as long to build a small query as the database takes to answer it.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any, TypeVar

from django.db import connections
from django.db.models import BigIntegerField, Expression, QuerySet

Row = TypeVar("Row")


class _Key(Expression):
    """Stands for an argument while the query is built."""

    def __init__(self, position: int) -> None:
        super().__init__()
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`build` is called once, so it may only pass its arguments to filters, as keys to match, and may read no clock."""

    @cache
    def compiled(arguments: int) -> tuple[QuerySet[Any, Row], Any, str, Any]:
        queryset = build(*map(_Key, range(arguments)))
        compiler = queryset.query.get_compiler(queryset.db)
        return queryset, compiler, *compiler.as_sql()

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
