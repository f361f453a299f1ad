"""Bytes to text, and text to one width."""

import unicodedata

import charset_normalizer
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile


def decode(data: bytes) -> str:
    best = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "gb18030", "utf_16"], threshold=1.0).best()
    if best is None or "\0" in str(best):
        raise BadFile(_("This is not a text file in UTF-8, GBK or UTF-16."))
    return str(best)


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
