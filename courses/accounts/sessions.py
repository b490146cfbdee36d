"""Django's sessions in the database, read by a prepared query."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from courses.prepared import prepared


@prepared
def _living(key: str | None, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if (session := _living.first(self.session_key, timezone.now())) is None:
            self._session_key = None
        return session
