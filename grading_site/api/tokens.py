"""Personal tokens: making, checking and revoking them."""

import hashlib
import secrets

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.api.models import Token
from grading_site.refusals import Refusal

MAX_TOKENS = 20


def live_tokens(user: User) -> QuerySet[Token]:
    return user.tokens.filter(password_stamp=user.get_session_auth_hash()).order_by("-pk")


def create_token(user: User, *, name: str) -> str:
    """Returns the secret, which cannot be shown again."""
    if live_tokens(user).count() >= MAX_TOKENS:
        raise Refusal(_("You can have at most %(limit)d tokens. Revoke one first.") % {"limit": MAX_TOKENS})
    secret = f"caifen_{secrets.token_urlsafe(32)}"
    name = checked_text(name, _("What it is for"), longest=100)
    Token.objects.create(owner=user, name=name, digest=_digest(secret), password_stamp=user.get_session_auth_hash())
    return secret


def revoke_token(token: Token) -> None:
    token.delete()


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("owner").filter(digest=_digest(key), owner__is_active=True).first()
        if token is None or token.password_stamp != token.owner.get_session_auth_hash():
            raise AuthenticationFailed(_("The token is wrong, or was revoked."))
        return token.owner, token
