"""A paper written as a document: headings, numbered questions, and answers wherever they stand."""

import re
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import tidy
from grading_site.files.grids import Grid
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.papers import patterns, table
from grading_site.files.papers.answer_key import LISTS_KEYS, apply_key, fill_from, split_off_key
from grading_site.files.papers.drafts import Draft, DraftPaper, Line
from grading_site.files.papers.parts import read_question
from grading_site.files.papers.sections import Block, Section, split_questions, split_sections
from grading_site.files.papers.wording import split_options, type_named
from grading_site.files.values import BadFile
from termsim_engine.scoring.rubric import QuestionType

MAX_LINES = 20_000
_SCORE_TABLE = re.compile(
    r"题\s*号|得\s*分|分\s*[数值]|总\s*分|合\s*计|[评阅]卷\w{1,2}|[复核统总]\w人|[一二三四五六七八九十]|"
)
_PASSAGE = re.compile(r"阅读.{0,20}(?:回答|完成).{0,12}题|(?:回答|完成|据此).{0,6}\d+\s*[-~～—至、和]\s*\d+\s*小?题")


def read(lines: list[Line]) -> DraftPaper:
    if len(lines) > MAX_LINES or any(len(line.text) > 2 * MAX_ANSWER_CHARS for line in lines):
        message = _("A paper can have at most %(lines)d lines, each of at most %(limit)d characters.")
        raise BadFile(message % {"lines": MAX_LINES, "limit": 2 * MAX_ANSWER_CHARS})
    rows = [line.cells for line in lines if line.cells]
    if table.header_of(rows) and len(rows) > sum(
        1 for line in lines if not line.cells and patterns.NUMBER.match(line.text)
    ):
        return table.read([Grid(rows)])
    body, key = split_off_key(_without_furniture(lines))
    paper, sections = DraftPaper(), split_sections(body)
    front = sections[0].lines[:15]
    paper.title = next(
        (line.text.strip() for line in front if re.search("[试考测卷验练]|(?i:exam|test|quiz)", line.text[:40])), ""
    )
    paper.title = re.sub(r"[(（]含?(?:参考)?答案[)）]$", "", paper.title) if len(paper.title) < 60 else ""
    paper.declared_total = next(
        filter(
            None,
            (
                patterns.paper_total(line.text)
                for line in front
                if not patterns.POINTS.search(line.text) or len(sections) > 1
            ),
        ),
        None,
    )
    read_sections = [(section, _read_section(section, paper, len(sections) > 1, bool(key))) for section in sections]
    apply_key(split_sections(key), read_sections, paper.notices)
    for section, drafts in read_sections:
        _share_out_points(section, drafts, paper)
    return paper


def _without_furniture(lines: list[Line]) -> list[Line]:
    kept: list[Line] = []
    for line in lines:
        if (
            line.cells
            and (cells := [cell for cell in line.cells if not _SCORE_TABLE.fullmatch(cell.strip())]) != line.cells
        ):
            # A marker's box may share its row with a section's heading.
            if not cells or patterns.SECTION.match(cells[0]):
                line = replace(line, text=" ".join(cells), cells=None)
        if patterns.FURNITURE.match(line.text[:200]):
            line = replace(line, text="")
        if line.text.strip() or line.pictures or line.doubts:
            # Word pads with long runs of spaces, which say nothing more than a short one.
            kept.append(replace(line, text=re.sub(r"(\s{8})\s+", r"\1", line.text)))
    return kept


def _read_section(section: Section, paper: DraftPaper, has_headings: bool, key_elsewhere: bool) -> list[Draft]:
    before, blocks = split_questions(section)
    kind = type_named(section.name)
    if kind is QuestionType.TRUE_FALSE:
        kind = type_named(section.heading)
    if not section.heading:
        # Numbered lines above the first heading are instructions, unless they have answers or options.
        instructions = has_headings or any("注意事项" in line.text for line in before)
        first = next(
            (index for index, block in enumerate(blocks) if not instructions or _is_plainly_question(block)),
            len(blocks),
        )
        blocks, before = blocks[first:], []
    elif not any(block.label for block in blocks) and len(blocks) < 2 and (whole := _as_one_question(section, kind)):
        blocks, before = [whole], []
    notes = [
        line
        for line in before
        if not line.pictures and re.search(r"每[小]?[题空]|本大?题共|答题卡|选项中|括号", line.text)
    ]
    section.heading += "".join(f" {line.text}" for line in notes)
    passage = [line for line in before if line not in notes]
    drafts: list[Draft] = []
    for block in blocks:
        start = next(
            (index for index, line in enumerate(block.lines) if index and _PASSAGE.search(line.text[-60:])),
            len(block.lines),
        )
        draft = read_question(block.label, block.lines[:start], kind, key_elsewhere=key_elsewhere)
        _put_passage_first(draft, passage)
        passage = block.lines[start:] or passage
        paper.add(draft)
        drafts.append(draft)
    if len(drafts) > 1 and LISTS_KEYS.match(drafts[-1].answer):
        keys, drafts[-1].answer = drafts[-1].answer, ""
        fill_from([Line(line) for line in keys.splitlines()], drafts, paper.notices)
    if not drafts and (left := " ".join(line.text.strip() for line in passage)):
        paper.notices.add(_("“%(text)s” is not a question, and was left out.") % {"text": left[:40]})
    return drafts


def _is_plainly_question(block: Block) -> bool:
    return any(
        patterns.ANSWER.search(line.text) or split_options(line.text)[1] or re.search("[?？]", line.text)
        for line in block.lines
    )


def _as_one_question(section: Section, kind: QuestionType | None) -> Block | None:
    """A section with no numbered question is one question. Its heading may be the stem."""
    numbering = patterns.SECTION.match(section.heading)
    rest = section.heading[numbering.end() if numbering else 0 :]
    if kind:
        rest = patterns.POINTS.sub("", rest.partition("：")[2]) if section.name in rest.partition("：")[0] else ""
    elif not patterns.ASKS.search(rest) and not any(patterns.ANSWER.search(line.text) for line in section.lines):
        return None
    lines = [Line(rest), *section.lines] if rest.strip() else section.lines
    return Block("", lines) if lines else None


def _put_passage_first(draft: Draft, passage: list[Line]) -> None:
    """Material that several questions share goes with each, since a question is shown and graded alone."""
    if passage:
        draft.prompt = "\n".join([*(line.text.strip() for line in passage), draft.prompt])
        draft.pictures[:0] = [picture for line in passage for picture in line.pictures]
        draft.doubts += [doubt for line in passage for doubt in line.doubts]
        draft.doubts.append(
            _("The text above it, “%(text)s”, was made part of it.") % {"text": draft.prompt.strip()[:20]}
        )


def _share_out_points(section: Section, drafts: list[Draft], paper: DraftPaper) -> None:
    each, per_blank, total = (
        read(section.heading) for read in (patterns.each_question, patterns.each_blank, patterns.section_total)
    )
    named = {
        str(number): Decimal(points)
        for first, last, points in re.findall(
            r"(\d{1,3})(?:\s*[-~～—至、]\s*(\d{1,3}))?\s*小?题(?:每小?题|各)?\s*(\d{1,3}(?:\.\d)?)\s*分",
            section.heading[:300],
        )
        for number in range(int(first), int(last or first) + 1)
    }
    for draft in drafts:
        if draft.points is None and draft.points_per_blank is None:
            draft.points, draft.points_per_blank = (named.get(draft.label, each) if len(named) > 1 else each), per_blank
            if per_blank and draft.type is QuestionType.BLANK:
                draft.points = None
        if (
            draft.points is None
            and not draft.points_per_blank
            and not (total and len(drafts) == 1)
            and (parts := patterns.points_in(draft.answer))
        ):
            draft.points = sum(parts[1:], parts[0])
            draft.doubts.append(_("Its points were added up from its standard answer."))
    if total is None or not drafts or any(draft.points is None and draft.points_per_blank for draft in drafts):
        return
    left, unscored = (
        total - sum(draft.points or 0 for draft in drafts),
        [draft for draft in drafts if draft.points is None],
    )
    for draft in unscored if left > 0 else ():
        draft.points = tidy(left / len(unscored))
        if len(unscored) > 1:
            draft.doubts.append(_("Its section's points were shared out equally."))
    if left and not unscored:
        message = _("“%(section)s” says that it is worth %(declared)s, but its questions add up to %(total)s.")
        paper.notices.add(message % {"section": section.name, "declared": total, "total": total - left})
