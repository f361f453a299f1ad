"""Glyphs into rows, and rows into the paragraphs that they were wrapped from. Distances are in ems."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from grading_site.files.lines import lines_of
from grading_site.files.pdf.values import Box, Glyph, Paragraph, Phrase
from grading_site.files.runs import Mark, Run

WIDE_GAP = 1.2
SAME_ROW = 0.55
MAX_LEADING = 4
MAX_INDENT = 8
SCRIPT_SIZE = 0.88
# A line that is cut in mid-sentence may end this far short of the margin, since punctuation cannot start the next.
RAGGED = 3.2

# What starts a paragraph however full the line before it is: a number, an option's letter or a label.
OPENING = re.compile(
    r"\d{1,3}[.．、)）](?![\d%])|\d{1,3}[．、]|[(（][\d一二三四五六七八九十]{1,2}[)）]|[(（]?[A-H][.．、)）]|[一二三四五六七八九十]{1,3}[、.．]"
    r"|[①-⑳【]|\[\w{2,4}\]|\w{0,2}(?:答案?|解析?)[:：]|参考答案|故选|第.{1,3}(?:题|节|部分|卷)"
)


def phrases_of(glyphs: list[Glyph]) -> list[Phrase]:
    """In the order of drawing, which keeps a script with its letter."""
    groups: list[list[Glyph]] = []
    for glyph in glyphs:
        if groups and _follows(groups[-1][-1], glyph):
            groups[-1].append(glyph)
        else:
            groups.append([glyph])
    return [phrase_of(group) for group in groups]


def _follows(last: Glyph, glyph: Glyph) -> bool:
    size = max(last.height, glyph.height)
    is_level = abs(glyph.bottom - last.bottom) < SAME_ROW * size
    return (
        is_level and -size < glyph.left - last.right < WIDE_GAP * size and not (last.run.picture or glyph.run.picture)
    )


def phrase_of(glyphs: list[Glyph]) -> Phrase:
    """As high as its largest letters, and on their baseline. A stray large sign does not count."""
    box = Box.around(glyphs)
    letters = sorted((glyph for glyph in glyphs if glyph.run.text), key=lambda glyph: -round(glyph.height))
    main = letters[len(letters) // 5] if letters else box
    return Phrase(box.left, main.top, box.right, main.bottom, sorted(glyphs, key=lambda glyph: glyph.left))


def rows_of(phrases: list[Phrase]) -> list[Phrase]:
    """From the top. A picture joins the one row that it stands in, or follows the first of several beside it."""
    groups: list[list[Phrase]] = []
    for phrase in sorted((each for each in phrases if each.text), key=lambda each: each.bottom):
        main = max(groups[-1], key=lambda each: each.height) if groups else None
        if main and phrase.bottom - main.bottom < SAME_ROW * max(phrase.height, main.height):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    places = {id(group): group[0].bottom for group in groups}
    for block in (each for each in phrases if not each.text):
        beside = [group for group in groups if block.top < group[0].bottom - 2 and group[0].top + 2 < block.bottom]
        if len(beside) == 1 and block.glyphs and beside[0][0].glyphs:
            beside[0].append(block)
        else:
            groups.append(group := [block])
            places[id(group)] = places[id(beside[0])] if beside else block.bottom
    groups.sort(key=lambda group: places[id(group)])
    return [
        phrase_of([glyph for each in group for glyph in each.glyphs]) if group[0].glyphs else group[0]
        for group in groups
    ]


def paragraphs(columns: Sequence[tuple[list[Phrase], Box]]) -> list[Paragraph]:
    """Each column is its rows and its margins. A paragraph may run on into the next column."""
    groups: list[tuple[list[Phrase], Box]] = []
    wrapping: list[Phrase] = []
    last_column = Box(0, 0, 0, 0)
    for rows, column in columns:
        for row in rows:
            if row.text and wrapping and _runs_on(wrapping, last_column, row, column):
                wrapping.append(row)
            else:
                groups.append(([row], column))
                wrapping = groups[-1][0] if row.text else [] if row.rows else wrapping
            last_column = column if row.text else last_column
    return [each for rows, column in groups for each in rows[0].rows or [_paragraph(rows, column)]]


def _runs_on(rows: list[Phrase], last_column: Box, row: Phrase, column: Box) -> bool:
    last, size = rows[-1], row.height
    is_far = column is last_column and row.top - last.bottom > MAX_LEADING * size
    if is_far or abs(last.height - size) > 0.15 * size or _opens(row, rows):
        return False
    room = last_column.right - last.right
    if not last.text.endswith(tuple("。？！.?!：:”）)")):
        return room < max(RAGGED * size, _first_word(row).width + size)
    # After a full stop, the row must also stand where a wrapped line of this paragraph would.
    indent, last_indent = (row.left - column.left) / size, (last.left - last_column.left) / size
    if len(rows) > 1:
        is_in_place = abs(indent - last_indent) < 1
    else:
        is_in_place = (last_indent < MAX_INDENT and indent < max(1, last_indent - 1)) or (
            indent > last_indent + 0.5 and bool(OPENING.match(last.text))
        )
    starts_anew = row.text[0] in "ABCDEFGH" or row.glyphs[0].run.marks != last.glyphs[-1].run.marks
    return is_in_place and not starts_anew and room < _first_word(row).width + 0.2 * size


def _opens(row: Phrase, above: list[Phrase]) -> bool:
    """A number opens no paragraph if it goes on with a list that runs along the lines above: 答案：(1)…(2)…"""
    if (opening := OPENING.match(row.text)) is None:
        return False
    number = re.fullmatch(r"([(（])(\d+)([)）])", opening[0])
    return not (number and f"{number[1]}{int(number[2]) - 1}{number[3]}" in "".join(each.text for each in above)[1:])


def _first_word(row: Phrase) -> Box:
    """A Western word is wrapped whole."""
    first, *others = row.glyphs
    return Box.around([first, *takewhile(lambda glyph: glyph.run.text.isascii() and not glyph.follows_space, others)])


def _paragraph(rows: list[Phrase], column: Box) -> Paragraph:
    runs: list[Run] = []
    for last, row in zip([None, *rows], rows, strict=False):
        is_western = last and re.fullmatch(r"[A-Za-z0-9,.;:?!][A-Za-z(]", last.text[-1] + row.text[0])
        runs += [*([Run(" ", row.glyphs[0].run.marks)] if is_western else []), *runs_of(row)]
    [line] = lines_of(runs)
    first, glyphs = rows[0], [glyph for row in rows for glyph in row.glyphs]
    before, after = first.left - column.left, column.right - first.right
    return Paragraph(
        replace(line, centred=len(rows) == 1 and before > 3 * first.height > 1.5 * abs(before - after)),
        struck_out="".join(glyph.run.text for glyph in glyphs if glyph.is_struck_out),
        has_drawn_formula=any(glyph.is_drawn_formula for glyph in glyphs),
    )


def runs_of(row: Phrase) -> Iterator[Run]:
    for last, glyph in zip([None, *row.glyphs], row.glyphs, strict=False):
        run, rise = glyph.run, (row.bottom - glyph.bottom) / row.height
        if last:
            gap, pair = (glyph.left - last.right) / row.height, last.run.text + run.text
            # Some programs set no spaces, only distances, and PDFium finds spaces in a justified line.
            space = 0.6 if not pair.isascii() else 0.12 if pair.isalpha() else 0.22
            if gap > (space / 3 if glyph.follows_space else space):
                # A space between two underlined words is underlined too, but one between two blanks is not.
                marks = last.run.marks & run.marks if gap < 0.6 else frozenset()
                yield Run(" " if gap < WIDE_GAP else "  ", marks, last.run.coloured and run.coloured)
        if glyph.height < SCRIPT_SIZE * row.height and not (run.picture or run.html or -0.05 < rise < 0.15):
            run = replace(run, marks=run.marks | {Mark.SUPERSCRIPT if rise > 0 else Mark.SUBSCRIPT})
        if not glyph.is_struck_out:
            yield run
