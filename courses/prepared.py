"""Queries that are compiled once, for the requests that a class sends by the thousand.

Django takes about ten times as long to build a query's SQL as the database takes to answer it.
Only the SQL is kept: every call reads the database.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime
from itertools import count
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import Http404

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
MOST_LISTED = 32  # each length of list is a statement of its own
_FIELDS = {int: models.BigIntegerField, str: models.TextField, datetime: models.DateTimeField}


class prepared(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its arguments alone. A call gives its rows.

    An int, str, datetime, row or short list of rows or ids reaches the function as a placeholder,
    also inside a Q, and it can only hand that to a lookup. None, True and False reach it as they
    are, and may choose the query's shape. With any other argument the query is built afresh.
    """

    def __init__(self, build: Callable[Arguments, Iterable[Row]]) -> None:
        self._build: Callable[..., Any] = build
        self._thread = threading.local()  # a compiled query belongs to its thread's connection

    def __call__(self, *given: Arguments.args, **named: Arguments.kwargs) -> list[Row]:
        values: list[Any] = []
        try:
            shapes = tuple(_shape(each, values) for each in (*given, *named.values()))
        except _Irregular:
            return list(self._build(*given, **named))
        connection, statements = (
            connections[DEFAULT_DB_ALIAS],
            vars(self._thread).setdefault("all", {}),
        )
        if (key := (connection, shapes, *named)) not in statements:
            places = count()
            slots = [_placeholder(each, places) for each in shapes]
            first, rest = slots[: len(given)], dict(zip(named, slots[len(given) :], strict=True))
            statements[key] = _Statement(lambda: self._build(*first, **rest), connection)
        return statements[key].rows(values)

    def first(self, *given: Arguments.args, **named: Arguments.kwargs) -> Row | None:
        return next(iter(self(*given, **named)), None)

    def or_404(self, *given: Arguments.args, **named: Arguments.kwargs) -> Row:
        if rows := self(*given, **named):
            return rows[0]
        raise Http404


class _Irregular(Exception):
    """No placeholder can stand for this argument."""


class _List(NamedTuple):
    length: int


class _Condition(NamedTuple):
    connector: str
    negated: bool
    lookups: tuple[tuple[str, Hashable], ...]


def _shape(value: Any, values: list[Any]) -> Hashable:
    """All of an argument that the SQL depends on. The rest is added to `values`."""
    if isinstance(value, models.Model) and value.pk is not None:
        value = value.pk
    if value is None or isinstance(value, bool):
        return value
    for kind in _FIELDS:
        if isinstance(value, kind) and not (isinstance(value, int) and abs(value) >= 2**63):
            values.append(value)
            return kind
    if isinstance(value, list) and 0 < len(value) <= MOST_LISTED:
        if all(_shape(each, values) is int for each in value):
            return _List(len(value))
    elif isinstance(value, models.Q) and all(type(each) is tuple for each in value.children):
        pairs: list[Any] = value.children
        lookups = tuple((lookup, _shape(each, values)) for lookup, each in pairs)
        return _Condition(value.connector, value.negated, lookups)
    raise _Irregular


def _placeholder(shape: Hashable, places: Iterator[int]) -> object:
    match shape:
        case type():
            return _Slot(shape, (next(places),))
        case _List(length):
            return _Slot(int, tuple(next(places) for _ in range(length)))
        case _Condition(connector, negated, lookups):
            filled = ((lookup, _placeholder(each, places)) for lookup, each in lookups)
            return models.Q(*filled, _connector=connector, _negated=negated)
    return shape


class _Parameter(NamedTuple):
    field: "models.Field[Any, Any]"
    place: int


class _Slot(models.Expression):
    def __init__(self, kind: type, places: tuple[int, ...]) -> None:
        super().__init__(output_field=_FIELDS[kind]())
        self.places = places

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        marks = ", ".join(["%s"] * len(self.places))
        return f"({marks})", [_Parameter(self.output_field, place) for place in self.places]

    def get_group_by_cols(self) -> list[Any]:
        return []


class _Statement:
    """A queryset whose compiler has done its work. Django still runs it and builds its rows."""

    def __init__(self, build: Callable[[], Any], connection: BaseDatabaseWrapper) -> None:
        self.queryset, self.connection = build().all(), connection
        self.compiler = compiler = self.queryset.query.get_compiler(connection=connection)
        self.sql, self.parameters = compiled = compiler.as_sql()
        # As text, because psycopg's wrapped values, such as JSON, are never equal.
        if repr(compiled) != repr(build().query.get_compiler(connection=connection).as_sql()):
            raise TypeError("A prepared query takes all that varies, even the time, as arguments.")
        if self.queryset._prefetch_related_lookups:
            raise TypeError("A prepared query cannot prefetch.")
        converters = compiler.get_converters([each[0] for each in compiler.select])
        compiler.get_converters = lambda _: converters
        compiler.has_composite_fields = lambda _: False
        self.queryset.query.get_compiler = lambda *_, **__: compiler

    def rows(self, values: list[Any]) -> list[Any]:
        parameters = [
            each.field.get_db_prep_value(values[each.place], self.connection)
            if isinstance(each, _Parameter)
            else each
            for each in self.parameters
        ]
        self.compiler.as_sql = lambda: (self.sql, parameters)
        return list(self.queryset._iterable_class(self.queryset))
