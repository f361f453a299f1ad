"""XML and HTML as data: no entity is expanded, nothing is fetched, and nothing is run."""

import re
from typing import TypeAlias

from django.utils.translation import gettext as _
from lxml import etree

from grading_site.files.limits import MAX_TAGS
from grading_site.files.values import BadFile

Element: TypeAlias = etree._Element

_HEAD_CHARS = 200_000
_ROOT = re.compile(r"(?>\s|<!--.*?-->|<[?!][^>]*>|\]>)*+<(?:\w+:)?(\w+)", re.DOTALL)


def is_markup(text: str, tags: str) -> bool:
    """Whether it is XML or HTML with one of these tags, given as a pattern."""
    has_tag = re.search(rf"<(?:\w{{1,9}}:)?(?:{tags})[\s>]", text[:_HEAD_CHARS], re.IGNORECASE)
    return text.lstrip().startswith("<") and has_tag is not None


def root_name(text: str) -> str:
    """The first tag's name without its prefix, or empty if the text is not XML or HTML."""
    root = _ROOT.match(text[:_HEAD_CHARS])
    return root[1] if root else ""


def parse_xml(source: str | bytes, *, long_texts: bool = False) -> Element:
    """`long_texts` lifts libxml2's limits on a text's length and on nesting, so the caller must not recurse."""
    data = source.strip().encode() if isinstance(source, str) else source
    _check_tags(data)
    if b"<!ENTITY" in data:
        raise BadFile(_("The XML declares entities, which are never expanded. Export it again without them."))
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        huge_tree=long_texts,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        message = _("The XML is damaged, or nested too deeply, at line %(line)d.")
        raise BadFile(message % {"line": error.lineno or 1}) from error


def parse_html(text: str) -> Element:
    _check_tags(data := f"<body>{text}".encode())
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(data, parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise BadFile(_("The HTML is damaged or nested too deeply."))
    etree.strip_elements(root, "script", "style", "title", "xml", "rp", with_tail=False)
    return root


def name_of(element: Element) -> str:
    """Without its namespace, which differs between editions of Office."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    found = (
        (value for key, value in element.items() if str(key).rpartition("}")[2] == name) if element is not None else ()
    )
    return str(next(iter(found), ""))


def whole_number(text: str, default: int = 0) -> int:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else default


def _check_tags(data: bytes) -> None:
    """A parsed tag or attribute takes over a hundred bytes, however short it is written."""
    if data.count(b"<") + data.count(b"=") - data.count(b"</") > MAX_TAGS:
        raise BadFile(
            _("The file has more than %(limit)d tags. Split it, or save it as .xlsx or text.") % {"limit": MAX_TAGS}
        )
