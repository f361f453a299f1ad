"""Word's equations on one line of plain text."""

from lxml import etree

from grading_site.files.markup import Element
from grading_site.files.scripts import lowered, raised

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def formula_text(element: Element) -> str:
    def part(name: str) -> str:
        return ", ".join(formula_text(child) for child in element.findall(_MATH + name))

    def sign(name: str, default: str) -> str:
        found = element.find(f"*/{_MATH}{name}")
        return default if found is None else found.get(f"{_MATH}val", "")

    match etree.QName(element).localname:
        case "t":
            return element.text or ""
        case "f":
            return f"{_grouped(part('num'))}/{_grouped(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + lowered(part("sub")) + raised(part("sup"))
        case "rad":
            return f"{raised(part('deg'))}√{_grouped(part('e'))}"
        case "d":
            return sign("begChr", "(") + part("e") + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{lowered(part('sub'))}{raised(part('sup'))} {part('e')}"
        case "limLow":
            return part("e") + lowered(part("lim"))
        case "m":
            return "[" + "; ".join(formula_text(row) for row in element.findall(f"{_MATH}mr")) + "]"
        case "mr" | "eqArr":
            return part("e")
    return "".join(formula_text(child) for child in element.iterchildren(etree.Element))


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"
