"""Django's sessions and sign-in, with the two queries that every request makes prepared."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from grading_site.accounts.models import User
from grading_site.prepared import prepared

BACKEND = "grading_site.accounts.sessions.Backend"

_sessions = prepared(lambda key: Session.objects.filter(pk=key).values_list("session_data", "expire_date"))
_users = prepared(lambda pk: User.objects.filter(pk=pk, is_active=True))


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for data, expires in _sessions(self.session_key):
            if expires > timezone.now():
                return self.decode(data)
        self._session_key = None
        return {}


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_users(user_id)), None)
