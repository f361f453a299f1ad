"""Which language model the site has, if any. The environment's outranks the one that an admin has set up."""

import hashlib

from django.conf import settings
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from grading_site.llm.models import Connection
from termsim_engine.chat import Endpoint


def current_endpoint() -> Endpoint | None:
    if settings.LLM_ENDPOINT or not (row := Connection.objects.first()):
        return settings.LLM_ENDPOINT
    try:
        key = _box().decrypt(bytes(row.encrypted_key)).decode()
    except CryptoError:
        # The site's secret has changed. The server will deny access, and the admin types the key again.
        key = ""
    return Endpoint(url=row.url, model=row.model, key=key, parallel=row.parallel, timeout=row.timeout)


def _box() -> SecretBox:
    return SecretBox(hashlib.sha256(f"llm key {settings.SECRET_KEY}".encode()).digest())
