"""The answer sheet as it is printed: pure black on white, since a duplicator has no grey."""

from django.utils.translation import gettext as _
from PIL import Image

from grading_site.sheets.drawing import Canvas, wrapped
from grading_site.sheets.layout import SIZES, Box, Layout, Page, corner_marks
from grading_site.sheets.pdf import Layer, as_pdf

PRINT_SCALE = 600 / 25.4
SIGNS = {"true": "✓", "false": "×"}


def sheet_pdf(layout: Layout) -> bytes:
    size = SIZES[layout.size]
    pictures = (draw_page(layout, page, PRINT_SCALE, "1") for page in layout.pages)
    return b"".join(as_pdf((size, [Layer(picture, (0, 0, *size))]) for picture in pictures))


def draw_page(layout: Layout, page: Page, scale: float, mode: str = "L") -> Image.Image:
    """`scale` is in pixels to the millimetre."""
    from cv2 import aruco

    width, height = SIZES[layout.size]
    canvas = Canvas(mode, (width, height), scale)
    markers = aruco.getPredefinedDictionary(aruco.DICT_6X6_1000)
    for marker, box in corner_marks(layout, page.number).items():
        canvas.paste(Image.fromarray(aruco.generateImageMarker(markers, marker, 8)), box, Image.Resampling.NEAREST)
    canvas.text(layout.title or _("Answer sheet"), title_box(layout), 5.5, align="m")
    footer = _("Page %(page)d of %(count)d") % {"page": page.number, "count": len(layout.pages)}
    canvas.text(f"{footer} · {layout.code[:6]}", footer_box(layout), 3, align="m")
    if page.name:
        _draw_header(canvas, page, page.name)
    for caption in page.captions:
        canvas.text(caption.text, caption.box, caption.box[3] * 0.82)
    for bubble in page.bubbles:
        _draw_bubble(canvas, SIGNS.get(bubble.option, bubble.option), bubble.box)
    for area in page.areas:
        canvas.frame(area.box, 0.3)
    return canvas.picture


def title_box(layout: Layout) -> Box:
    return 24, 9, SIZES[layout.size][0] - 48, 8


def footer_box(layout: Layout) -> Box:
    return SIZES[layout.size][0] / 2 - 30, 283, 60, 4


def _draw_header(canvas: Canvas, page: Page, name: Box) -> None:
    x, y, width, height = name
    canvas.frame(name, 0.3)
    canvas.text(_("Name"), (x + 1.5, y + 1, 20, 4), 3.2)
    advice = _(
        "Write your student number above the grid, from the left, and fill in each digit. Do so on every sheet.\n"
        "Fill bubbles fully and darkly, and rub out cleanly.\n"
        "Write inside the boxes. Strike out mistakes with one line."
    )
    for at, line in enumerate(wrapped(advice, width, 2.8)):
        canvas.text(line, (x, y + height + 2 + at * 4, width + 3, 4), 2.8)
    if (room := page.digits[0].box[0] - x - width - 4) > 8:
        canvas.text(_("Student number"), (x + width + 2, y + 1, room, 4), 3.2, align="r")
    for digit in page.digits:
        _draw_bubble(canvas, str(digit.digit), digit.box)
        if digit.digit == 0:
            canvas.frame((digit.box[0] - 0.5, y, digit.box[2] + 1, 7), 0.25)


def _draw_bubble(canvas: Canvas, sign: str, box: Box) -> None:
    canvas.frame(box, 0.25)
    x, y, width, height = box
    canvas.text(sign, (x, y - 0.1, width, height), 2.3, align="m")
