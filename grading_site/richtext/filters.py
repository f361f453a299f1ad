"""The template filter that shows rich text."""

from functools import lru_cache

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from grading_site.refusals import Refusal
from grading_site.richtext.cleaning import clean, from_text

register = template.Library()


@register.filter
def rich(html: str | None) -> SafeString:
    """Cleaned again, so that a page is safe however the text got into the database."""
    return _shown(str(html or ""))


# A whole class opens the same paper at once.
@lru_cache(maxsize=2048)
def _shown(html: str) -> SafeString:
    try:
        html = clean(html)
    except Refusal:
        html = from_text(html)
    # A single paragraph is inline, so that it can follow a label on its line.
    if html.startswith("<p>") and html.find("</p>") == len(html) - len("</p>"):
        return format_html('<span class="rich">{}</span>', mark_safe(html[len("<p>") : -len("</p>")]))
    return format_html('<div class="rich">{}</div>', mark_safe(html)) if html else SafeString()
