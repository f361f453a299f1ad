"""The check that typed text fits its column, whether it comes from a form, a file or the API."""

from django.utils.translation import gettext as _

from grading_site.refusals import Refusal


def checked_text(text: str, label: str, *, longest: int, required: bool = True) -> str:
    text = text.replace("\r\n", "\n").strip()
    if required and not text:
        raise Refusal(_("“%(label)s” cannot be empty.") % {"label": label})
    if len(text) > longest:
        raise Refusal(_("“%(label)s” can have at most %(limit)d characters.") % {"label": label, "limit": longest})
    if "\0" in text:
        raise Refusal(_("“%(label)s” contains a character that cannot be stored.") % {"label": label})
    return text
