"""The one-time link that creates the first admin."""

from django.utils.crypto import constant_time_compare, salted_hmac

from grading_site.accounts.models import User


def setup_token() -> str | None:
    """None once there is an admin, which is what makes the link work only once."""
    if User.objects.filter(role=User.Role.ADMIN).exists():
        return None
    return salted_hmac("caifen.setup", "first admin", algorithm="sha256").hexdigest()[:32]


def is_setup_token(given: str) -> bool:
    token = setup_token()
    return token is not None and constant_time_compare(given, token)
