"""Reading a request's body."""

import re
from collections.abc import Iterable
from typing import IO, Any

import msgspec
from django.core.exceptions import RequestDataTooBig
from django.utils.translation import gettext as _
from rest_framework import parsers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request

# A serializer checks each item of a list before the list's length.
MAX_VALUES = 100_000

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')


class JSONParser(parsers.JSONParser):
    """Refuses what a database cannot store (NUL, half a surrogate pair) and what would take long to check."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        data = stream.read()
        if _NUL.search(data):
            raise ParseError(_("Text cannot hold a NUL character."))
        if sum(map(_STRING.sub(b"", data).count, b",[{")) > MAX_VALUES:
            raise RequestDataTooBig
        try:
            return msgspec.json.decode(data)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ParseError(_("The body is not JSON in UTF-8: %(cause)s") % {"cause": error}) from error


class AssumeJSON(DefaultContentNegotiation):
    """Where JSON is expected, the Content-Type does not matter: `curl -d` calls its body a form."""

    def select_parser(self, request: Request, parsers: Iterable[Any]) -> Any:
        json = next((parser for parser in parsers if isinstance(parser, JSONParser)), None)
        return json or super().select_parser(request, parsers)
