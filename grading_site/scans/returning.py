"""Marked papers, typed or scanned, as a PDF: the questions with the answers, scores and comments, then any scans."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from PIL import Image

from grading_site import richtext
from grading_site.accounts.models import Student, User
from grading_site.attempts.models import Attempt
from grading_site.downloads import pdf
from grading_site.exams.models import Exam, Question
from grading_site.filters import points
from grading_site.grading.scores import answers_on_record
from grading_site.refusals import Refusal
from grading_site.reports.grade_sheet import Entry, StudentRow, record_rows_seen, student_rows
from grading_site.reports.sections import counted_scores, sections_of
from grading_site.reports.totals import Status
from grading_site.richtext.printing import breakable, to_nodes
from grading_site.scans.models import Clip, ScanPicture
from grading_site.scans.transcripts import shown_clips
from grading_site.sheets.layout import SIZES
from grading_site.sheets.marked import (
    MarkedAnswer,
    MarkedPaper,
    MarkedPapers,
    PrintedQuestion,
    Scan,
    marked_pdf,
    printable,
)
from grading_site.sheets.pictures import SCALE


def marked_paper(attempt: Attempt) -> HttpResponseBase:
    if attempt.exam.released_at is None:
        raise Refusal(_("These scores are not released."))
    return pdf([typeset_papers(attempt.exam, [attempt.student])[0]], attempt.exam.title, attempt.student)


def typeset_papers(
    exam: Exam, students: Sequence[Student], teacher: User | None = None
) -> tuple[bytes, dict[int, bytes]]:
    """The PDF, with the grade sheet's scores, and the scans that are in it, by id. `teacher` will see its grades."""
    questions = list(exam.paper())
    rows = student_rows(exam, questions, students)
    if teacher:
        record_rows_seen(teacher, rows)
    attempts = [row.attempt_id for row in rows if row.attempt_id]
    mark = "standing__released__mark" if exam.released_at else "standing__mark"
    answers = answers_on_record(attempt__in=attempts).values_list(
        "pk", "text", "standing__released__text", f"{mark}__comment", "handwriting"
    )
    written = {pk: rest for pk, *rest in answers}
    clips = list(shown_clips().filter(answer__attempt__in=attempts).defer("content").prefetch_related("page"))
    pictures = ScanPicture.objects.filter(pk__in={clip.picture_id for clip in clips if clip.picture_id})
    scans = {pk: bytes(data) for pk, data in pictures.values_list("pk", "data")}

    def paper(student: Student, row: StudentRow) -> MarkedPaper:
        marked = [_answer(each, entry, row, written) for each, entry in zip(questions, row.entries, strict=True)]
        scores = {
            entry.answer_id: (_("Q%(number)s") % {"number": question.full_label}, answer.score)
            for question, entry, answer in zip(questions, row.entries, marked, strict=True)
            if entry
        }
        counted = counted_scores(questions, row)
        sections = [section.subtotal(counted) for section in sections_of(questions)]
        total = points(row.total) if row.standing is Status.SCORED else str(row.standing.label)
        facts = {_("Student number"): student.number, _("Name"): student.name, _("Class"): student.class_name}
        return MarkedPaper(
            student=f"{student.number}\u2003{student.name}\u2003{student.class_name}",
            facts=[_labelled(label, fact) for label, fact in ({_("Course"): exam.course.name} | facts).items() if fact],
            score_table=[
                *((_short(each.label), points(each.max_score), points(each.points)) for each in sections),
                (_("Total"), points(exam.total), total),
            ],
            answers=marked,
            scans=list(_scans([clip for clip in clips if clip.answer_id in scores], scores, scans)),
        )

    papers = MarkedPapers(
        title=exam.title,
        headings=(_("Section"), _("Maximum"), _("Score")),
        questions=[_question(each, before) for each, before in zip(questions, [None, *questions], strict=False)],
        papers=list(map(paper, students, rows)),
    )
    shown = "".join(
        each.prompt_html + "".join(each.options_html) + (each.material.html if each.material else "")
        for each in questions
    )
    figures = exam.pictures.filter(digest__in=richtext.picture_digests(shown)).values_list("digest", "data")
    files = {digest: printable(bytes(data)) for digest, data in figures}
    return marked_pdf(papers, files | {f"{pk}.jpg": data for pk, data in scans.items()}), scans


def _short(heading: str) -> str:
    """Twelve Chinese characters, or twice as many Latin ones."""
    return "".join(re.findall(r"[ -~]{1,2}|.", heading)[:12])


def _question(question: Question, before: Question | None) -> PrintedQuestion:
    section = None if before and before.section == question.section else question.section
    material = None if before and before.material == question.material else question.material
    return PrintedQuestion(
        heading=section.heading if section else "",
        instruction=breakable(section.instruction) if section else "",
        material=to_nodes(material.html) if material else None,
        label=question.label + "." * question.label[-1:].isalnum(),
        prompt=to_nodes(question.prompt_html),
        options=[to_nodes(option) for option in question.options_html] if question.kind.has_options else [],
    )


def _answer(question: Question, entry: Entry | None, row: StudentRow, written: dict[int, list[Any]]) -> MarkedAnswer:
    if entry is None or entry.answer_id not in written:
        return MarkedAnswer("", entry.uncounted_label if entry else _("No answer on record"), "")
    text, released_text, comment, by_hand = written[entry.answer_id]
    # A released score is for the text as it was then. But only the current text has followed moved options or blanks.
    text = text if released_text is None or question.layout else released_text
    if question.kind.has_blanks and question.blanks > 1:
        text = "\u2003".join(f"({at + 1}) {part}" for at, part in question.kind.split(text, ()).items())
    label = _("Answer, as read from the handwriting") if by_hand and not question.kind.is_picked else _("Answer given")
    # A drawing, or an answer of which only the mark was imported, has no text and yet is not blank.
    text = question.kind.readable_answer(text).strip() or ("" if by_hand or entry.score else _("(blank)"))
    score = row.standing.label if entry.score is None else f"{points(entry.score)}/{points(question.max_score)}"
    return MarkedAnswer(
        text and _labelled(label, text),
        entry.uncounted_label or str(score),
        _labelled(_("Comment"), comment) if comment and not entry.uncounted else "",
    )


def _labelled(label: str, text: str) -> str:
    """Empty lines are cut to two, or a held-down Enter key would print as hundreds of pages."""
    return _("%(label)s: %(text)s") % {"label": label, "text": breakable(re.sub(r"(\n[^\S\n]*){3,}\n", "\n\n\n", text))}


def _scans(clips: Sequence[Clip], scores: dict[int | None, tuple[str, str]], jpegs: dict[int, bytes]) -> Iterator[Scan]:
    """A page for each picture. An answer with several boxes has its score at the first, and one with none is named."""
    by_picture, unscored = defaultdict(list), {pk: score for pk, (_label, score) in scores.items()}
    for clip in clips:
        if clip.picture_id in jpegs:
            by_picture[clip.picture_id].append(clip)
    for picture_id, own in by_picture.items():
        boxes = [
            (tuple(clip.box) if clip.writing is None else clip.page.reading.writings[clip.writing].box, score)
            for clip in own
            if clip.page and clip.box and (score := unscored.pop(clip.answer_id, None))
        ]
        # A photo, or a page that was not recognised, can be of any size and any way up.
        size: Sequence[float] = SIZES["A4"]
        turns = own[0].turns
        if own[0].is_straightened:
            size, turns = [side / SCALE for side in Image.open(io.BytesIO(jpegs[picture_id])).size], 0
        caption = "\u2003".join(" ".join(scores[clip.answer_id]) for clip in own if not clip.box)
        yield Scan(picture=f"{picture_id}.jpg", size=size, turns=turns, caption=caption, scores=boxes)
