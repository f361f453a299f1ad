"""Too many wrong passwords lock one user out at one address. django-axes does the counting."""

from collections.abc import Collection
from ipaddress import ip_address

from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from grading_site.accounts.models import User


def client_address(request: HttpRequest) -> str | None:
    """Behind the proxy, the address that it appended. The rest of that header is the client's own claim."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    try:
        return str(ip_address(forwarded.rpartition(",")[2].strip()))
    except ValueError:
        return request.META.get("REMOTE_ADDR")


def locked_usernames(usernames: Collection[str]) -> set[str | None]:
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    recent = AccessAttempt.objects.filter(username__in=usernames, attempt_time__gte=since)
    counts = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    return {count["username"] for count in counts.filter(failures__gte=settings.AXES_FAILURE_LIMIT)}


def unlock(account: User) -> None:
    AccessAttempt.objects.filter(username=account.username).delete()
