"""Which language model the site has, if any. The environment's outranks the one that an admin has set up."""

import hashlib
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from grading_site.llm.models import Connection
from grading_site.llm.wording import FAILURES
from grading_site.refusals import Conflict, Refusal
from termsim_engine.chat import Endpoint, Failure, base_url


def current_endpoint() -> Endpoint | None:
    if settings.LLM_ENDPOINT or not (row := Connection.objects.first()):
        return settings.LLM_ENDPOINT
    try:
        key = _box().decrypt(bytes(row.encrypted_key)).decode()
    except CryptoError:
        # The site's secret has changed. The server will deny access, and the admin types the key again.
        key = ""
    return Endpoint(url=row.url, model=row.model, key=key, parallel=row.parallel, timeout=row.timeout)


def check_destination(url: str, model: str) -> None:
    """Refuse unless the site's model is still the one that a teacher was told of."""
    if not (endpoint := current_endpoint()):
        raise Refusal(FAILURES[Failure.NOT_SET_UP])
    if (url, model) != (endpoint.url, endpoint.model):
        raise Conflict(_("The language model has changed since you looked. Read where the text would go."))


def save_connection(*, url: str, model: str, key: str, parallel: int, timeout: int) -> None:
    """An empty `key` keeps the old one, but never for another address, which could then read it."""
    _refuse_if_from_environment()
    old, url = current_endpoint(), base_url(url)
    key = key.strip() or (old.key if old and old.url == url else "")
    values: dict[str, Any] = {"url": url, "model": model.strip(), "parallel": parallel, "timeout": timeout}
    try:
        Endpoint(**values, key=key)
    except ValueError as faulty:
        faults = {
            "url": _("The address must start with http:// or https://, and have no password, space or question mark."),
            "key": _("The API key has a character that a key cannot have."),
        }
        raise Refusal(faults.get(str(faulty), _("Give the model's name."))) from None
    Connection.objects.update_or_create(pk=1, defaults=values | {"encrypted_key": bytes(_box().encrypt(key.encode()))})


def remove_connection() -> None:
    _refuse_if_from_environment()
    Connection.objects.all().delete()


def _refuse_if_from_environment() -> None:
    if settings.LLM_ENDPOINT:
        raise Refusal(_("It is set by the server's CAIFEN_LLM_URL, and can be changed only there."))


def _box() -> SecretBox:
    return SecretBox(hashlib.sha256(f"llm key {settings.SECRET_KEY}".encode()).digest())
