"""Marked papers as a PDF, which Typst sets from `marked.typ`."""

import io
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from PIL import Image, ImageOps
from pylopdf_fonts_zh_cn import sans_path

from grading_site.richtext.printing import Node
from grading_site.sheets.drawing import as_jpeg
from grading_site.sheets.layout import Box

MM_A_PIXEL = 25.4 / 96
WIDEST_PICTURE, TALLEST_PICTURE = 135, 200
MOST_PIXELS = 1600
CACHED_DOCUMENTS = 11


@dataclass(frozen=True, kw_only=True)
class PrintedQuestion:
    """`heading`, `instruction` and `material` are given only where a section or a material begins."""

    heading: str
    instruction: str
    material: Node | None
    label: str
    prompt: Node
    options: Sequence[Node]


@dataclass(frozen=True)
class MarkedAnswer:
    text: str
    score: str
    comment: str


@dataclass(frozen=True, kw_only=True)
class Scan:
    """A JPEG, by its name, on a page of this size in millimetres. `turns` are clockwise quarter turns."""

    picture: str
    size: Sequence[float]
    turns: int
    caption: str
    scores: Sequence[tuple[Box, str]]


@dataclass(frozen=True, kw_only=True)
class MarkedPaper:
    """`student` heads every page. `score_table` is by column, and `answers` follow the questions."""

    student: str
    facts: Sequence[str]
    score_table: Sequence[tuple[str, str, str]]
    answers: Sequence[MarkedAnswer]
    scans: Sequence[Scan]


@dataclass(frozen=True, kw_only=True)
class MarkedPapers:
    """`headings` name the rows of a score table."""

    title: str
    headings: tuple[str, str, str]
    questions: Sequence[PrintedQuestion]
    papers: Sequence[MarkedPaper]


def marked_pdf(papers: MarkedPapers, pictures: Mapping[str, bytes]) -> bytes:
    """Each paper starts a page and has a bookmark. `pictures` has the scans by name, and the others by digest."""
    import typst

    data = msgspec.to_builtins(papers)
    _size_pictures(data["questions"], pictures)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for template in Path(__file__).parent.glob("*.typ"):
            shutil.copy(template, folder)
        for file, content in {**pictures, "data.json": msgspec.json.encode(data)}.items():
            (folder / file).write_bytes(content)
        pdf = typst.compile(str(folder / "marked.typ"), font_paths=_fonts(), pdf_tags=False)
        # Typst frees what it has laid out only after ten more documents, by when it would hold half a gigabyte.
        for _document in range(CACHED_DOCUMENTS):
            typst.compile(b"", font_paths=_fonts(), format="svg")
    return pdf


@lru_cache(maxsize=32)
def printable(picture: bytes) -> bytes:
    """Upright, and always encoded again: Typst refuses a whole document for a flaw that Pillow and browsers forgive.

    It has no more pixels than a printer needs, since every step's PDF holds its own copy of a question's pictures.
    """
    image = Image.open(io.BytesIO(picture))
    upright = ImageOps.exif_transpose(image)
    if image.format in ("PNG", "GIF") and max(image.size) <= MOST_PIXELS:
        upright.save(lossless := io.BytesIO(), "PNG")
        return lossless.getvalue()
    upright = upright.convert("RGBA")
    upright.thumbnail((MOST_PIXELS, MOST_PIXELS))
    white = Image.new("RGBA", upright.size, "white")
    return as_jpeg(Image.alpha_composite(white, upright).convert("RGB"))


def _size_pictures(data: Any, pictures: Mapping[str, bytes], widest: float = WIDEST_PICTURE) -> None:
    """Give each picture's node its width in millimetres: as on a screen, unless the page or its cell is too small."""
    if isinstance(data, dict) and data.get("src") in pictures:
        across, down = Image.open(io.BytesIO(pictures[data["src"]])).size
        data["size"] = min(int(data.get("width", across)) * MM_A_PIXEL, widest, TALLEST_PICTURE * across / down)
    elif isinstance(data, dict):
        _size_pictures([*data.values()], pictures, widest * data.get("colspan", 1) / data.get("columns", 1))
    elif isinstance(data, list | tuple):
        for part in data:
            _size_pictures(part, pictures, widest)


@cache
def _fonts() -> Any:
    """Only those that are installed with Caifen, so that every machine makes the same pages."""
    import typst

    return typst.Fonts(include_system_fonts=False, font_paths=[Path(sans_path()).parent])
