"""Bytes to text, and text to one width."""

import unicodedata

import charset_normalizer
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile


def decode(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "gb18030", "utf_16"], threshold=1.0)
    # Short UTF-8 is often valid GBK too, and may score better as that. The reverse hardly ever happens.
    in_utf8 = (match for match in matches if "utf_8" in match.could_be_from_charset and "\0" not in str(match))
    best = next(in_utf8, None) or matches.best()
    if best is None or "\0" in str(best):
        raise BadFile(_("This is not a text file in UTF-8, GBK or UTF-16."))
    return str(best)


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
