"""A Word document's formatting, which a paragraph or a run has of its own or takes from its style."""

import re
from dataclasses import dataclass
from functools import cache

from grading_site.files.markup import Element, attribute, name_of
from grading_site.files.runs import Mark, Run, is_colour

MAX_STYLE_DEPTH = 20

_CODE_FONT = re.compile(r"Consolas|Courier|Menlo|Monaco|Console|\bMono\b|\bCode\b")


def child(element: Element | None, path: str) -> Element | None:
    return element.find("/".join("{*}" + name for name in path.split("/"))) if element is not None else None


def value(element: Element | None, path: str) -> str:
    return attribute(child(element, path), "val")


def by_attribute(key: str, parent: Element | None, name: str) -> dict[str, Element]:
    return {attribute(each, key): each for each in (parent if parent is not None else ()) if name_of(each) == name}


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self._styles = by_attribute("styleId", styles, "style")
        self._inherited = cache(self._run_properties)

    def name(self, paragraph: Element) -> str:
        """`h1` to `h6` for a heading."""
        name = value(self._styles.get(value(paragraph, "pPr/pStyle")), "name")
        return re.sub("^[Hh]eading (?=[1-6]$)", "h", name)

    def of_paragraph(self, paragraph: Element, path: str) -> str:
        owners = (paragraph, *self._lineage(value(paragraph, "pPr/pStyle")))
        return next(filter(None, (value(owner, f"pPr/{path}") for owner in owners)), "")

    def of_run(self, properties: Element | None, paragraph_style: str) -> "RunProperties":
        own = _settings(properties)
        return RunProperties(self._inherited(paragraph_style) | self._inherited(own.get("rStyle", "")) | own)

    def _run_properties(self, style_id: str) -> dict[str, str]:
        # A link's blue underline marks no key.
        lineage = [style for style in self._lineage(style_id)[::-1] if not value(style, "name").endswith("Hyperlink")]
        return {name: setting for style in lineage for name, setting in _settings(child(style, "rPr")).items()}

    def _lineage(self, style_id: str) -> list[Element]:
        """The style, and those that it is based on."""
        found: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and len(found) < MAX_STYLE_DEPTH:
            found.append(style)
            style_id = value(style, "basedOn")
        return found


@dataclass(frozen=True)
class RunProperties:
    settings: dict[str, str]

    @property
    def font(self) -> str:
        return self._get("rFonts")

    @property
    def is_hidden(self) -> bool:
        return bool(self._get("vanish"))

    @property
    def is_struck_out(self) -> bool:
        return bool(self._get("strike") or self._get("dstrike"))

    def run(self, text: str) -> Run:
        marks = {
            Mark.BOLD: self._get("b"),
            Mark.ITALIC: self._get("i"),
            Mark.WAVY if self._get("u").startswith("wav") else Mark.UNDERLINE: self._get("u"),
            Mark.DOTS: self._get("em"),
            Mark.SUBSCRIPT: self._get("vertAlign") == "subscript",
            Mark.SUPERSCRIPT: self._get("vertAlign") == "superscript",
            Mark.CODE: _CODE_FONT.search(self.font) and text.isascii(),
        }
        coloured = is_colour(self._get("color")) or bool(self._get("highlight"))
        return Run(text, frozenset(filter(marks.get, marks)), coloured)

    def _get(self, name: str) -> str:
        return self.settings.get(name, "")


def _settings(properties: Element | None) -> dict[str, str]:
    """A setting that is off is empty. An element with no value turns its setting on."""
    settings = {}
    for element in properties if properties is not None else ():
        name = name_of(element)
        if given := attribute(element, "ascii") if name == "rFonts" else attribute(element, "val") or "on":
            settings[name] = "" if given in ("none", "0", "false", "off") else given
    return settings
