"""Answer sheets filled in with a font, as a student would fill them with a pen."""

import io

from PIL import ImageDraw

from grading_site.sheets import drawing
from grading_site.sheets.pictures import SCALE
from grading_site.sheets.printing import draw_page


def fill(layout, number, answers=None, name=""):
    """A picture of each page. An answer is `"AC"`, `"true"`, a text, or a list with a text for each blank."""
    answers = answers or {}
    texts = {question: iter([given] if isinstance(given, str) else given) for question, given in answers.items()}
    pictures = []
    for page in layout.pages:
        picture = draw_page(layout, page, SCALE)
        for digit in page.digits:
            if number[digit.place - 1 : digit.place] == str(digit.digit):
                shade(picture, digit.box)
        if page.name:
            write(picture, name, page.name[0] + 14, page.name[1] + 4)
        for bubble in page.bubbles:
            if bubble.option in answers.get(bubble.question, ""):
                shade(picture, bubble.box)
        for area in page.areas:
            text, (x, y, width, _) = next(texts.get(area.question, iter(())), ""), area.box
            length = int((width - 6) // 5.5)
            lines = [line[at : at + length] for line in text.splitlines() for at in range(0, len(line), length)]
            for at, line in enumerate(lines):
                write(picture, line, x + 3, y + 2 + 8.5 * at)
        pictures.append(picture)
    return pictures


def shade(picture, box, grey=50):
    ImageDraw.Draw(picture).rectangle(
        drawing.in_pixels((box[0] + 0.3, box[1] + 0.3, box[2] - 0.6, box[3] - 0.6), SCALE), grey
    )


def write(picture, text, x, y, size=5.5):
    ImageDraw.Draw(picture).text((x * SCALE, y * SCALE), text, 30, drawing.font(round(size * SCALE)), "lt")


def stroke(picture, *points):
    ImageDraw.Draw(picture).line([(x * SCALE, y * SCALE) for x, y in points], 30, 3)


def as_pdf(pictures):
    """As a copier would save them."""
    pictures[0].save(data := io.BytesIO(), "PDF", save_all=True, append_images=pictures[1:], resolution=SCALE * 25.4)
    return data.getvalue()
