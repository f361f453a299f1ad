"""Binding pictures as a PDF, a page at a time. Pillow's and PDFium's writers hold every page until the end."""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from grading_site.sheets.layout import Box

POINTS_PER_MM = 72 / 25.4


@dataclass(frozen=True)
class Layer:
    """A grey JPEG, which goes in as it is, or a 1-bit picture."""

    picture: bytes | Image.Image
    box: Box


PdfPage = tuple[tuple[float, float], Sequence[Layer]]
"""The paper's size, and what is on it."""


def as_pdf(pages: Iterable[PdfPage]) -> Iterator[bytes]:
    yield (head := b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    # The catalogue and the list of pages are objects 1 and 2, though they are written last.
    offsets, written, kids = [0, 0], len(head), []

    def entry(keys: str, stream: bytes | None = None, *, number: int = 0) -> bytes:
        nonlocal written
        if not number:
            offsets.append(0)
            number = len(offsets)
        body = f"<<{keys}>>".encode()
        if stream is not None:
            body = f"<<{keys}/Length {len(stream)}>>\nstream\n".encode() + stream + b"\nendstream"
        data = b"%d 0 obj\n%b\nendobj\n" % (number, body)
        offsets[number - 1], written = written, written + len(data)
        return data

    for (width, height), layers in pages:
        data, names, commands = b"", "", ""
        for at, layer in enumerate(layers):
            data += entry(*_image(layer.picture))
            names += f"/I{at} {len(offsets)} 0 R"
            x, y, across, down = layer.box
            place = _in_points(across, 0, 0, down, x, height - y - down)
            commands += f"q {place} cm /I{at} Do Q\n"
        data += entry("", commands.encode())
        keys = f"/MediaBox[0 0 {_in_points(width, height)}]/Resources<</XObject<<{names}>>>>"
        yield data + entry(f"/Type/Page/Parent 2 0 R{keys}/Contents {len(offsets)} 0 R")
        kids.append(f"{len(offsets)} 0 R")
    yield entry("/Type/Catalog/Pages 2 0 R", number=1)
    yield entry(f"/Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]", number=2)
    table, count = "".join(f"{offset:010} 00000 n \n" for offset in offsets), len(offsets) + 1
    trailer = f"trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{written}\n%%EOF\n"
    yield f"xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}".encode()


def _in_points(*lengths: float) -> str:
    return " ".join(f"{length * POINTS_PER_MM:.2f}" for length in lengths)


def _image(picture: bytes | Image.Image) -> tuple[str, bytes]:
    if isinstance(picture, bytes):
        size, data = Image.open(io.BytesIO(picture)).size, picture
        keys = "/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode"
    else:
        size, data, keys = picture.size, zlib.compress(picture.tobytes()), "/ImageMask true/Filter/FlateDecode"
    return f"/Type/XObject/Subtype/Image/Width {size[0]}/Height {size[1]}{keys}", data
