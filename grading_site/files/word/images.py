"""How a Word document refers to, sizes, crops and places a picture, in DrawingML or in the older VML."""

import re

from grading_site.files.markup import Element, attribute, whole_number
from grading_site.files.pictures import Size
from grading_site.files.word.styles import child

IMAGES = ("{*}blip", "{*}imagedata")
EMU_PER_INCH = 914_400


def reference_of(image: Element | None) -> str:
    return next(filter(None, (attribute(image, name) for name in ("embed", "id", "src", "link"))), "")


def inches_of(image: Element | None) -> Size | None:
    """The size that the document gives a picture, in either of its two ways."""
    for shape in image.iterancestors("{*}shape", "{*}inline", "{*}anchor") if image is not None else ():
        sides = dict(re.findall(r"\b(width|height):(\d{1,4}(?:\.\d+)?)pt", shape.get("style", "")))
        if len(sides) == 2:
            return float(sides["width"]) / 72, float(sides["height"]) / 72
        if (extent := child(shape, "extent")) is not None:
            width, height = (whole_number(extent.get(side, "")) / EMU_PER_INCH for side in ("cx", "cy"))
            return width, height
    return None


def crop_of(image: Element) -> list[float]:
    """The shares cut from each side, which are written in 100,000ths, in 65,536ths before an f, or as they are."""
    rectangle = child(image.getparent(), "srcRect")

    def share(side: str) -> float:
        if rectangle is not None:
            return whole_number(rectangle.get(side[0], "")) / 100_000
        written = image.get(f"crop{side}", "")
        return (
            float(written) if re.fullmatch(r"0?\.[0-9]+", written) else whole_number(written.removesuffix("f")) / 65_536
        )

    return [share(side) for side in ("left", "top", "right", "bottom")]


def floats(drawing: Element) -> bool:
    return child(drawing, "anchor") is not None or any("position:absolute" in each.get("style", "") for each in drawing)
