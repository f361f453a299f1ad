"""Word's equations on one line of plain text."""

from grading_site.files.markup import Element, attribute, name_of
from grading_site.files.scripts import lowered, raised


def formula_text(element: Element) -> str:
    def part(name: str) -> str:
        return ", ".join(formula_text(child) for child in element.findall("{*}" + name))

    def sign(name: str, default: str) -> str:
        found = element.find("*/{*}" + name)
        return default if found is None else attribute(found, "val")

    match name_of(element):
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
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return part("e") + sign("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "limUpp":
            return part("e") + raised(part("lim"))
        case "limLow":
            return part("e") + lowered(part("lim"))
        case "m":
            return "[" + "; ".join(formula_text(row) for row in element.findall("{*}mr")) + "]"
        case "mr" | "eqArr":
            return part("e")
    return "".join(formula_text(child) for child in element if name_of(child) != "del")


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"
