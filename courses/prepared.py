"""Queries that are compiled once, for the requests that a class sends by the thousand.

Django takes about ten times as long to build a query's SQL as the database takes to answer it.
Only the SQL is kept: every call reads the database.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import Http404

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
_FIELDS = {int: models.BigIntegerField, str: models.TextField, datetime: models.DateTimeField}


class prepared(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its arguments alone. A call gives its rows.

    An int, str or datetime reaches the function as a placeholder, which it can only hand to a
    lookup. None, True and False reach it as they are, and may choose the query's shape.
    """

    def __init__(self, build: Callable[Arguments, Iterable[Row]]) -> None:
        self._build: Callable[..., Any] = build
        self._thread = threading.local()  # a compiled query belongs to its thread's connection

    def __call__(self, *values: Arguments.args, **named: Arguments.kwargs) -> list[Row]:
        connection, given = connections[DEFAULT_DB_ALIAS], dict(enumerate(values)) | named
        shape = (connection, *((key, _shape(value)) for key, value in given.items()))
        statements = self._thread.__dict__
        if shape not in statements:
            slots = {key: _slot(key, value) for key, value in given.items()}
            first = [slots.pop(place) for place in range(len(values))]
            statements[shape] = _Statement(lambda: self._build(*first, **slots), connection)
        return statements[shape].rows(given)

    def first(self, *values: Arguments.args, **named: Arguments.kwargs) -> Row | None:
        return next(iter(self(*values, **named)), None)

    def or_404(self, *values: Arguments.args, **named: Arguments.kwargs) -> Row:
        if rows := self(*values, **named):
            return rows[0]
        raise Http404


class _Slot(models.Expression):
    """Stands in a compiled query's parameters for the argument `key`."""

    def __init__(self, key: int | str, kind: type) -> None:
        super().__init__(output_field=_FIELDS[kind]())
        self.key = key

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]

    def get_group_by_cols(self) -> list[Any]:
        return []


def _shape(value: object) -> object:
    if value is None or isinstance(value, bool):
        return value
    for kind in _FIELDS:
        if isinstance(value, kind):
            return kind
    raise TypeError(f"A prepared query cannot take a {type(value).__name__}.")


def _slot(key: int | str, value: object) -> object:
    return _Slot(key, shape) if isinstance(shape := _shape(value), type) else value


class _Statement:
    """A queryset whose compiler has done its work. Django still runs it and builds its rows."""

    def __init__(self, build: Callable[[], Any], connection: BaseDatabaseWrapper) -> None:
        self.queryset, self.connection = build().all(), connection
        self.compiler = compiler = self.queryset.query.get_compiler(connection=connection)
        self.sql, self.parameters = compiled = compiler.as_sql()
        if compiled != build().query.get_compiler(connection=connection).as_sql():
            raise TypeError("A prepared query takes all that varies, even the time, as arguments.")
        if self.queryset._prefetch_related_lookups:
            raise TypeError("A prepared query cannot prefetch.")
        converters = compiler.get_converters([each[0] for each in compiler.select])
        compiler.get_converters = lambda _: converters
        self.queryset.query.get_compiler = lambda *_, **__: compiler

    def rows(self, given: dict[int | str, Any]) -> list[Any]:
        parameters: Sequence[Any] = [
            each.output_field.get_db_prep_value(given[each.key], self.connection)
            if isinstance(each, _Slot)
            else each
            for each in self.parameters
        ]
        self.compiler.as_sql = lambda: (self.sql, parameters)
        return list(self.queryset._iterable_class(self.queryset))
