"""XML and HTML as data: no entity is expanded, nothing is fetched, and nothing is run."""

import re

from django.utils.translation import gettext as _
from lxml import etree

from grading_site.files.scripts import raised, lowered
from grading_site.files.values import BadFile

Element = etree._Element
_BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "table"}


def is_markup(text: str, pattern: str) -> bool:
    return text.lstrip().startswith("<") and re.search(pattern, text, re.IGNORECASE) is not None


def parse_xml(text: str) -> Element:
    if "<!ENTITY" in text:
        raise BadFile(_("The XML declares entities, which are never expanded. Export it again without them."))
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True
    )
    try:
        return etree.fromstring(text.strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise BadFile(_("The XML is damaged at line %(line)d.") % {"line": error.lineno or 1}) from error


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(f"<body>{text}".encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise BadFile(_("The HTML is damaged or nested too deeply."))
    etree.strip_elements(root, "script", "style", "title", "xml", with_tail=False)
    return root


def html_text(element: Element) -> str:
    """The words as a browser would lay them out, with sub- and superscripts kept."""
    lines = "".join(_pieces(element)).split("\n")
    return "\n".join(line.strip() for line in lines if line.strip())


def _pieces(element: Element) -> list[str]:
    def spaced(text: str | None) -> str:
        return (text or "") if element.tag == "pre" else re.sub(r"[ \t\r\n\xa0]+", " ", text or "")

    pieces = [spaced(element.text)]
    for child in element:
        inner = "".join(_pieces(child))
        if child.tag in ("sup", "sub"):
            inner = raised(inner) if child.tag == "sup" else lowered(inner)
        edge = "\n" if child.tag in _BLOCKS else " " if child.tag in ("td", "th") else ""
        pieces += [edge, inner, edge, spaced(child.tail)]
    return pieces
