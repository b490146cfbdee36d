"""Taking one batch of grades to a platform. It runs in a thread, and never uses the database."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from courses.federation import calls
from grader.lti import vocabulary
from grader.lti.services import Service

SECONDS = 15  # then grades are compared again, so none that is sent is staler than this
CONNECTIONS = 4
_MEDIA = "application/vnd.ims.lis"
ITEM, ITEMS = f"{_MEDIA}.v2.lineitem+json", f"{_MEDIA}.v2.lineitemcontainer+json"
SCORE = f"{_MEDIA}.v1.score+json"


@dataclass
class Cell:
    id: int
    subject: str
    points: Decimal | None
    possible: Decimal | None
    sent: bool = False
    error: str = ""


@dataclass
class Column:
    id: int
    resource_id: str
    title: str
    possible: Decimal
    url: str
    maximum: Decimal | None
    cells: list[Cell] = field(default_factory=list)
    error: str = ""
    gone: bool = False  # someone deleted it on the platform


@dataclass
class Batch:
    service: Service
    line_items_url: str
    columns: list[Column]
    stamp: datetime
    fault: calls.Fault | None = None  # of the platform as a whole
    _listed: list[dict[str, Any]] | None = None

    def deliver(self) -> None:
        self._deadline = time.monotonic() + SECONDS
        with self.service.session, ThreadPoolExecutor(CONNECTIONS) as pool:
            for column in self.columns:
                if not self._going_on:
                    break
                try:
                    self._prepare(column)
                except calls.Fault as fault:
                    column.error = self._blame(fault)
                    continue
                cells = iter(column.cells)
                for sender in [pool.submit(self._post, column, cells) for _ in range(CONNECTIONS)]:
                    sender.result()

    @property
    def _going_on(self) -> bool:
        return self.fault is None and time.monotonic() < self._deadline

    def _blame(self, fault: calls.Fault) -> str:
        """The reason, if it concerns only what was asked. Otherwise the whole batch stops."""
        throttled = fault.code == 429 or "rate limit" in fault.message.lower()  # Canvas: 403
        if fault.code in (0, 401, 408, 502, 503, 504) or throttled:
            self.fault = fault
            return ""
        return fault.message

    def _prepare(self, column: Column) -> None:
        """Find or make the column, and give it our maximum when that has changed."""
        may_edit = vocabulary.LINE_ITEMS in self.service.scopes
        if not column.url:
            found = self._find(column.resource_id)
            if found is None and not (may_edit and self.line_items_url):
                raise calls.Fault(
                    "The platform lets netproof add no column. Place this work there by a link "
                    "that has a grade, and open the link once.",
                    403,
                )
            found = found or self._create(column)
            if not calls.is_sound(found.get("id"), beside=self.line_items_url):
                raise calls.Fault("The platform gave its column no https address.", 422)
            column.url = found["id"]
            same = found.get("scoreMaximum") == float(column.possible)
            column.maximum = column.possible if same else Decimal(0)
        # A column that came with a link keeps the maximum that its instructor gave it there.
        if column.maximum not in (None, column.possible) and may_edit:
            try:
                stored = calls.body(self.service.call("GET", column.url, ITEM))
                changed = stored | {"scoreMaximum": float(column.possible)}
                self.service.call("PUT", column.url, ITEM, changed)
            except calls.Fault as fault:
                column.gone = fault.code in (404, 410)
                # Each score names its own maximum, so a platform that keeps the old one scales.
                if column.gone or not 400 <= fault.code < 500 or not self._blame(fault):
                    raise
        column.maximum = column.possible

    def _find(self, key: str) -> dict[str, Any] | None:
        may_read = {vocabulary.LINE_ITEMS, vocabulary.READ_LINE_ITEMS} & {*self.service.scopes}
        if self._listed is None and self.line_items_url and may_read:
            pages = self.service.pages(self.line_items_url, ITEMS, list)
            self._listed = [item for page in pages for item in page if isinstance(item, dict)]
        return next((item for item in self._listed or [] if item.get("resourceId") == key), None)

    def _create(self, column: Column) -> dict[str, Any]:
        maximum = float(column.possible)
        item = {"label": column.title, "scoreMaximum": maximum, "resourceId": column.resource_id}
        return calls.body(self.service.call("POST", self.line_items_url, ITEM, item))

    def _post(self, column: Column, cells: Iterator[Cell]) -> None:
        parts = urlsplit(column.url)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl()
        for cell in cells:
            if column.gone or not self._going_on:
                return
            try:
                self.service.call("POST", url, SCORE, self._score(cell))
                cell.sent = True
            except calls.Fault as fault:
                cell.error = self._blame(fault)
                if fault.code in (404, 410) and self._is_gone(column):
                    column.gone = True

    def _is_gone(self, column: Column) -> bool:
        """A 404 may also be about the student."""
        try:
            self.service.call("GET", column.url, ITEM)
        except calls.Fault as fault:
            return fault.code in (404, 410)
        return False

    def _score(self, cell: Cell) -> dict[str, Any]:
        score = {"userId": cell.subject, "timestamp": self.stamp.isoformat(timespec="milliseconds")}
        if cell.points is None or cell.possible is None:
            return score | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
        return score | {
            "scoreGiven": float(cell.points),
            "scoreMaximum": float(cell.possible),
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
        }
