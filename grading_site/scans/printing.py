"""Making an exam's answer sheet, and reading what was written on it as an answer to the paper as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

import msgspec
from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site.downloads import pdf
from grading_site.exams.models import Exam, Question, RubricVersion
from grading_site.exams.papers import paper_of
from grading_site.exams.slots import Moves, match_slots, slots, stays
from grading_site.exams.transfer import section_values
from grading_site.files.specs import from_spec
from grading_site.files.values import BadFile
from grading_site.refusals import Refusal
from grading_site.scans.models import PrintedSheet
from grading_site.sheets.layout import DEFAULT_DIGITS, MAX_DIGITS, Layout, plan_sheet
from grading_site.sheets.printing import sheet_pdf
from termsim_engine.scoring import rubric as engine


@dataclass(frozen=True, kw_only=True)
class SheetOptions:
    """`digits` is the length of the student number. `lines` sizes open questions' boxes, by the questions' ids."""

    size: Literal["A4", "A3"] = "A4"
    two_sided: bool = False
    digits: int = DEFAULT_DIGITS
    lines: dict[int, int] = field(default_factory=dict)


def usual_options(exam: Exam) -> SheetOptions:
    """Those of the latest sheet, or else with room for the roster's longest number."""
    if latest := exam.printed_sheets.last():
        return msgspec.convert(latest.options, SheetOptions, str_keys=True)
    numbers = exam.course.students.filter(active=True).values_list("number", flat=True)
    longest = max((sum(map(str.isdecimal, number)) for number in numbers), default=0)
    return SheetOptions(digits=min(longest, MAX_DIGITS) or DEFAULT_DIGITS)


def plan(exam: Exam, paper: Sequence[Question], options: SheetOptions) -> Layout:
    if not paper:
        raise Refusal(_("The exam has no questions yet. Add them first."))
    # Moving an option moves no bubble, but changes what the bubbles mean, so it must change the sheet's code.
    meaning = [(question.pk, question.prompt, slots(question.rubric.spec)) for question in paper]
    try:
        return plan_sheet(
            [from_spec(each.rubric.spec, label=each.label, section=section_values(each.section)) for each in paper],
            title=exam.title,
            salt=sha256(repr((exam.pk, exam.created_at.timestamp(), meaning)).encode()).hexdigest(),
            digits=options.digits,
            size=options.size,
            two_sided=options.two_sided,
            lines={each.position: options.lines[each.pk] for each in paper if each.pk in options.lines},
        )
    except BadFile as fault:
        raise Refusal(str(fault)) from fault


def make_sheet(exam: Exam, options: SheetOptions) -> PrintedSheet:
    """The same paper and options give the same sheet."""
    paper = paper_of(exam).questions
    layout = plan(exam, paper, options)
    latest = {"options": msgspec.to_builtins(options, str_keys=True), "made_at": timezone.now()}
    fixed = {"content": msgspec.to_builtins(layout), "rubrics": [[each.pk, each.current_rubric_id] for each in paper]}
    return exam.printed_sheets.update_or_create(code=layout.code, defaults=latest, create_defaults=latest | fixed)[0]


def sheet_response(sheet: PrintedSheet) -> HttpResponseBase:
    return pdf([sheet_pdf(sheet.layout)], sheet.exam.title, _("Answer sheet"))


def moves_since(sheet: PrintedSheet, questions: Sequence[Question]) -> dict[int, Moves | None]:
    """Where each printed question's options or blanks are now, by id. None if it has become another kind."""
    printed = dict(sheet.rubrics)
    edited = {each.pk: each for each in questions if printed.get(each.pk) not in (None, each.current_rubric_id)}
    versions = RubricVersion.objects.filter(pk__in=[printed[pk] for pk in edited])
    return {each.pk: list[int | None]() for each in questions if each.pk in printed} | {
        old.question_id: _moves(old.spec, edited[old.question_id]) for old in versions
    }


def changed_since(sheet: PrintedSheet, paper: Sequence[Question]) -> list[Question]:
    """The questions that the sheet lacks, or whose numbers, letters or blanks it gives otherwise than the paper."""
    moves = moves_since(sheet, paper)
    return [each for each in paper if moves.get(each.pk) != [] or sheet.positions[each.pk] != each.position]


def _moves(old: engine.Question, question: Question) -> Moves | None:
    new = question.rubric.spec
    if old.type != new.type and {old.type, new.type} != {engine.QuestionType.SINGLE, engine.QuestionType.MULTIPLE}:
        return None
    # A new key to the same stem is a correction: the blanks are where they were.
    if question.kind.has_blanks and old.prompt == new.prompt:
        return []
    moves = match_slots(slots(old), slots(new))
    return [] if stays(moves) else moves
