"""Bytes to text, and text to one width."""

import codecs
import unicodedata

import chardet
from django.utils.translation import gettext as _

from grading_site.files.values import BadFile

_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-le", "utf-16-be")


def _euro(error: UnicodeError) -> tuple[str, int]:
    """Windows writes € as the byte 0x80 in GBK, which Python's codec lacks."""
    if isinstance(error, UnicodeDecodeError) and error.encoding == "gb18030" and error.object[error.start] == 0x80:
        return "€", error.start + 1
    raise error


codecs.register_error("gbk-euro", _euro)


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    try:
        return data.decode(found["encoding"] or "binary", "gbk-euro")
    except (UnicodeDecodeError, LookupError) as error:
        raise BadFile(_("This is not a text file in UTF-8, GBK or UTF-16.")) from error


def half_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
