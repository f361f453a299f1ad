"""A paper and its answers from files, for the verbs that grade without a database."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
from django.utils.translation import gettext as _

from grading_site.cli import scans
from grading_site.cli.inspect import read_answers
from grading_site.exams.specs import check_spec, revised_spec
from grading_site.files.archives import ZIP_ERRORS
from grading_site.files.limits import read_file
from grading_site.files.papers import read_paper
from grading_site.files.specs import DEFAULT_POINTS, to_spec
from grading_site.files.values import BadFile, Notice, Paper, PaperQuestion, Response, Responses
from grading_site.grading.batches import AnsweredQuestion
from grading_site.outline import counted_questions, full_labels
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Method, Question


@dataclass(frozen=True)
class ExamFiles:
    """`answered` are the questions that have answers. The two sets hold a student and a question's position."""

    answered: list[AnsweredQuestion]
    labels: list[str]
    undivided: set[tuple[str, int]]
    uncounted: set[tuple[str, int]]


def load_exam(paper_path: Path, answers_path: Path, method: Method | None = None) -> ExamFiles:
    """The files' doubts go to stderr. With no `method`, each question keeps its own."""
    paper = read_paper(read_file(paper_path), paper_path.name)
    labels, notices = full_labels(paper.questions), list(paper.warnings)
    questions = [replace(one, max_score=one.max_score or DEFAULT_POINTS[one.type]) for one in paper.questions]
    for number, (read, used) in enumerate(zip(paper.questions, questions, strict=True), 1):
        if read.max_score is None:
            message = _("No points are given, so it is graded out of %(points)s.") % {"points": used.max_score}
            notices.append(Notice(message=message, question=number))
    _tell(paper_path, notices, labels)
    is_scans = answers_path.suffix.lower() in scans.SUFFIXES and not _holds_documents(answers_path)
    responses = _scanned(answers_path, paper) if is_scans else read_answers(answers_path, questions)
    _tell(answers_path, responses.warnings, labels)
    by_question = defaultdict(list)
    for response in responses.answers:
        by_question[response.question].append(response)
    answered = [
        AnsweredQuestion(number, _spec(questions[number - 1], labels[number - 1], method), tuple(given))
        for number, given in sorted(by_question.items())
    ]
    undivided = {(one.student, position) for one in responses.undivided for position in one.questions}
    return ExamFiles(answered, labels, undivided, _uncounted(questions, responses))


def _holds_documents(path: Path) -> bool:
    """A zip of nothing but PDFs and pictures is taken for scans."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.lower().endswith((".doc", ".docx", ".wps", ".zip")) for name in archive.namelist())
    except ZIP_ERRORS:
        return False


def _scanned(path: Path, paper: Paper) -> Responses:
    """A sheet whose owner is in doubt goes by its page."""
    found, warnings = scans.read_scans([path], paper)
    answers = tuple(
        Response(
            student=one.student or f"? {one.source}",
            question=one.question,
            text=one.text,
            scan_doubts=tuple(reason.label for reason in one.reasons),
        )
        for one in found
    )
    return Responses(answers=answers, warnings=tuple(Notice(message=warning) for warning in warnings))


def _spec(question: PaperQuestion, label: str, method: Method | None) -> Question:
    """As the site would store it."""
    try:
        check_spec(spec := to_spec(question))
    except Refusal as refusal:
        raise BadFile(_about(label, str(refusal))) from refusal
    return replace(revised_spec(spec), method=method or spec.method)


def _uncounted(questions: Sequence[PaperQuestion], responses: Responses) -> set[tuple[str, int]]:
    """The answers that a section's "answer any k" leaves out."""
    papers: dict[str, list[Response]] = defaultdict(list)
    for response in responses.answers if any(one.section and one.section.choose for one in questions) else ():
        papers[response.student].append(response)

    def left_out(paper: list[Response]) -> list[Response]:
        answered = {id(questions[one.question - 1]) for one in paper if one.text.strip() or one.mark}
        counted = set(map(id, counted_questions(questions, lambda question: id(question) in answered)))
        return [one for one in paper if id(questions[one.question - 1]) not in counted]

    return {(one.student, one.question) for paper in papers.values() for one in left_out(paper)}


def _tell(path: Path, notices: Sequence[Notice], labels: Sequence[str]) -> None:
    for notice in notices:
        message = _about(labels[notice.question - 1], notice.message) if notice.question else notice.message
        click.echo(f"{path.name}: {message}", err=True)


def _about(label: str, message: str) -> str:
    return _("Question %(label)s: %(message)s") % {"label": label, "message": message}
