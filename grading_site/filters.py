"""Template filters and tags that every page has."""

from decimal import Decimal

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from grading_site.accounts.classes import class_label
from grading_site.homework_words import use_homework_words
from grading_site.rounding import round_half_up

register = template.Library()
register.filter(class_label)


@register.filter
def points(value: Decimal | float | str | None) -> str:
    """3.50 as 3.5, and no score as a dash, never as 0."""
    if value is None or value == "":
        return "–"
    return f"{round_half_up(value).normalize():f}"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None or isinstance(share, str) else f"{round_half_up(share):.0%}"


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, *args: int, label: object) -> str:
    """A link that knows whether it leads to this page, or to the tab that this page lies under."""
    url = reverse(name, args=args)
    match = context["request"].resolver_match
    current = name in (context.get("tab"), match and match.view_name)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)


@register.simple_tag
def words_for(exam: object) -> str:
    """Word the rest of the page for this exam or homework."""
    use_homework_words(getattr(exam, "homework", False))
    return ""


@register.simple_tag
def sign_out_cookie() -> str:
    """The name of the cookie that site.js sets as Sign out is pressed."""
    return f"{settings.SESSION_COOKIE_NAME}-signing-out"
