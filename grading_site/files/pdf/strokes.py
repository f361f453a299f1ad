"""What a page's strokes make of its text: figures, tables, fractions, underlines and blanks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import groupby, pairwise

from grading_site.files.lines import Line
from grading_site.files.pdf.flow import SCRIPT_SIZE, paragraphs, phrase_of, phrases_of, rows_of, runs_of
from grading_site.files.pdf.pages import Page
from grading_site.files.pdf.values import Box, Glyph, Paragraph, Phrase
from grading_site.files.runs import Mark, Run
from grading_site.richtext.latex import to_mathml
from grading_site.richtext.notation import escaped, root, scripts

NEAR = 2.5
MAX_INLINE_HEIGHT = 30
MAX_LABEL_GLYPHS = 80
LABEL_MARGIN = 14
# Rules that enclose more of the page's height than this frame its columns.
MAX_ROW_SHARE = 0.5


def contents(page: Page) -> list[Phrase]:
    """The page's text, pictures and tables, in no order."""
    grids, rules, shapes = [], [], set(page.shapes)
    groups = _touching([*page.rules, *page.shapes])
    # The shortest first, since a root or a fraction may be part of another.
    bars = sorted((first for first, *others in groups if not others and first not in shapes), key=lambda bar: bar.width)
    taken = {bar for bar in bars if _take_root(page.glyphs, bar) or _take_fraction(page.glyphs, bar)}
    for group in (group for group in groups if group[0] not in taken):
        if not (shapes.intersection(group) and _take_figure(page, Box.around(group).grown(1))):
            straight = [box for box in group if box not in shapes]
            grids += [cells] if (cells := _cells(straight, page.height)) else []
            rules += [rule for rule in straight if not (cells and _is_border(rule, cells))]
    for image in page.images.values():
        _take_figure(page, image, is_image=True)
    for rule in (rule for rule in rules if rule.width > max(rule.height, NEAR)):
        _draw_along(page.glyphs, rule)
    tables = [_take_table(page, cells) for cells in grids]
    return phrases_of(page.glyphs) + tables


def _touching(boxes: list[Box]) -> list[list[Box]]:
    groups: dict[Box, list[Box]] = {}
    for box in boxes:
        reach = box.grown(NEAR)
        met = [
            around for around, members in groups.items() if reach.touches(around) and any(map(reach.touches, members))
        ]
        groups[Box.around([box, *met])] = [box, *(member for around in met for member in groups.pop(around))]
    return list(groups.values())


def _take_figure(page: Page, box: Box, *, is_image: bool = False) -> bool:
    """Replace its labels with a picture of it. False for what lies behind the text, such as a frame or a watermark."""
    inside = [glyph for glyph in page.glyphs if box.has_middle_of(glyph)]
    is_inline = box.height < MAX_INLINE_HEIGHT
    if not is_inline:
        reach = box.grown(0 if is_image else LABEL_MARGIN)
        near = [phrase for phrase in phrases_of(page.glyphs) if phrase.text and reach.touches(phrase)]
        labels = [
            each for each in near if len(each.glyphs) < 6 and not re.match(r"[A-H][.．、]|\d+[.．、](?!\d)", each.text)
        ]
        prose = [each for each in near if each not in labels]
        if any(box.has_middle_of(each) and each.width > box.width + LABEL_MARGIN for each in prose):
            return False
        # A short phrase on a line of the text is part of that text.
        apart = (each for each in labels if not any(_in_line(each, other) for other in prose))
        inside += [glyph for each in apart if reach.has_middle_of(each) for glyph in each.glyphs]
    if len(set(inside)) > MAX_LABEL_GLYPHS:
        return False
    box = Box.around([box, *(glyph.grown(1) for glyph in inside)])
    figure = Glyph(**vars(box), run=Run("", picture=page.picture(box)), is_drawn_formula=is_inline and not is_image)
    _replace(page.glyphs, inside, figure)
    return True


def _in_line(one: Box, other: Box) -> bool:
    return Box(one.left - 3 * one.height, one.top, one.right + 3 * one.height, one.bottom).touches(other)


def _cells(rules: list[Box], page_height: float) -> list[list[Box]]:
    """Row by row, if the rules make a table."""
    uprights = [rule for rule in rules if rule.height > max(rule.width, NEAR)]
    if not uprights:
        return []
    box = Box.around(rules)
    sides = _distinct([box.left, box.right, *(rule.left for rule in uprights)])
    ends = (rule for rule in rules if rule.width > rule.height)
    levels = _distinct([rule.top for rule in ends if all(_is_near(end, sides) for end in (rule.left, rule.right))])
    cells = []
    for top, bottom in pairwise(levels):
        crossing = (rule.left for rule in uprights if rule.top < (top + bottom) / 2 < rule.bottom)
        cells.append(
            [Box(left, top, right, bottom) for left, right in pairwise(_distinct([box.left, box.right, *crossing]))]
        )
    is_table = len(sides) > 2 and all(row[0].height < MAX_ROW_SHARE * page_height for row in cells)
    return cells if is_table else []


def _distinct(places: list[float]) -> list[float]:
    ordered = sorted(places)
    return ordered[:1] + [place for before, place in pairwise(ordered) if place - before > 2 * NEAR]


def _is_near(place: float, places: list[float]) -> bool:
    return any(abs(place - other) <= 2 * NEAR for other in places)


def _is_border(rule: Box, cells: list[list[Box]]) -> bool:
    first, last = cells[0][0], cells[-1][-1]
    is_level = any(abs(rule.top - level) < 1 for row in cells for level in (row[0].top, row[0].bottom))
    return is_level and Box.around([first, last]).grown(NEAR).has_middle_of(rule)


def _take_table(page: Page, cells: list[list[Box]]) -> Phrase:
    box = Box.around(cell for row in cells for cell in row)
    inside = list(filter(box.has_middle_of, page.glyphs))
    page.glyphs = [glyph for glyph in page.glyphs if not box.has_middle_of(glyph)]
    return Phrase(**vars(box), rows=[paragraph for row in cells for paragraph in _table_row(row, inside)])


def _table_row(row: list[Box], glyphs: list[Glyph]) -> Iterator[Paragraph]:
    cells = [paragraphs([(rows_of(phrases_of(list(filter(cell.has_middle_of, glyphs)))), cell)]) for cell in row]
    inner = [paragraph for cell in cells for paragraph in cell]
    if len(cells) < 2:
        yield from inner
    else:
        line = Line.row([[paragraph.line for paragraph in cell] for cell in cells])
        yield Paragraph(line, "".join(each.struck_out for each in inner), any(each.has_drawn_formula for each in inner))


def _take_root(glyphs: list[Glyph], bar: Box) -> bool:
    start = Box(bar.left, bar.top, bar.left, bar.bottom).grown(NEAR)
    sign = next((each for each in glyphs if each.run.text == "√" and start.touches(each.grown(NEAR))), None)
    under = sign and list(filter(Box(bar.left, bar.top, bar.right, sign.bottom).has_middle_of, glyphs))
    if not (sign and under and (mathml := to_mathml(root(_latex(under), "")))):
        return False
    text = Box.around(under)
    _replace(glyphs, [sign, *under], Glyph(sign.left, text.top, bar.right, text.bottom, Run.formula(mathml)))
    return True


def _take_fraction(glyphs: list[Glyph], bar: Box) -> bool:
    """A rule is a fraction's bar if the text just above it and the text just below it both end where it does."""
    near = [glyph for glyph in glyphs if glyph.run.text and bar.grown(0.5 * glyph.height).touches(glyph)]
    size = max((glyph.height for glyph in near), default=0)
    # A script stands further from the bar than its letter.
    reach = Box(bar.left, bar.top - 1.5 * size, bar.right, bar.bottom + 1.5 * size)
    near += [
        each for each in filter(reach.has_middle_of, glyphs) if each.height < SCRIPT_SIZE * size and each not in near
    ]
    above = [glyph for glyph in near if glyph.bottom <= bar.top]
    below = [glyph for glyph in near if glyph.bottom > bar.top + 0.65 * glyph.height]
    # An underline lies closer to its words.
    if not (above and below) or bar.top - phrase_of(above).bottom < 0.17 * size:
        return False
    text = Box.around(above + below)
    fits = bar.left - 1 < text.left and text.right < bar.right + NEAR and bar.width < text.width + size
    if not (fits and (mathml := to_mathml(rf"\frac{{{_latex(above)}}}{{{_latex(below)}}}"))):
        return False
    baseline = bar.top + 0.3 * size
    _replace(glyphs, above + below, Glyph(bar.left, baseline - size, bar.right, baseline, Run.formula(mathml)))
    return True


def _latex(glyphs: list[Glyph]) -> str:
    def latex(run: Run) -> str:
        source = re.search("<annotation.*?>(.*)</annotation>", run.html)
        return unescape(source[1]) if source else escaped(run.text)

    written = ""
    for script, runs in groupby(runs_of(phrase_of(glyphs)), lambda run: run.marks & {Mark.SUBSCRIPT, Mark.SUPERSCRIPT}):
        text = "".join(map(latex, runs))
        written += scripts(text, "") if Mark.SUBSCRIPT in script else scripts("", text) if script else text
    return written


def _draw_along(glyphs: list[Glyph], rule: Box) -> None:
    """A rule under words underlines them, one through them strikes them out, and one beside them is a blank."""
    level = (rule.top + rule.bottom) / 2
    on_line = [each for each in glyphs if each.run.text and -0.5 < (level - each.bottom) / each.height < 0.4]
    covered = [each for each in on_line if rule.left < (each.left + each.right) / 2 < rule.right]
    for glyph in covered:
        if level < glyph.bottom - 0.15 * glyph.height:
            glyph.is_struck_out = True
        else:
            glyph.run = replace(glyph.run, marks=glyph.run.marks | {Mark.UNDERLINE})
    beside = next(
        (each for each in on_line if level >= each.bottom - 1 and rule.grown(2 * each.height).touches(each)), None
    )
    if beside and not covered and rule.width > beside.height:
        glyphs.append(Glyph(rule.left, beside.top, rule.right, beside.bottom, Run(" ", frozenset({Mark.UNDERLINE}))))


def _replace(glyphs: list[Glyph], old: list[Glyph], new: Glyph) -> None:
    gone = set(old)
    glyphs[:] = [*(glyph for glyph in glyphs if glyph not in gone), new]
