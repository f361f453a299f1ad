"""A paper's preview."""

from dataclasses import dataclass, replace
from string import ascii_uppercase

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading_site.exams.models import Question
from grading_site.exams.specs import CHOICES, MAX_OPTIONS
from grading_site.files.amounts import read_amount
from grading_site.files.values import PaperQuestion
from grading_site.imports.models import Upload
from grading_site.imports.papers import FaultyQuestions, ReadQuestion, confirm_paper, follower_id, paper_preview
from grading_site.imports.views.pages import upload_page
from grading_site.refusals import Conflict, Refusal
from termsim_engine.scoring.rubric import QuestionType


@dataclass(frozen=True)
class Card:
    """A question as the file gave it, and as the teacher has now typed it."""

    position: int
    read: ReadQuestion
    question: PaperQuestion
    left_out: bool
    fault: str = ""

    @property
    def options(self) -> list[tuple[str, str]]:
        spare = [""] * ((2 if self.question.type in CHOICES else 0) - len(self.question.options))
        return list(zip(ascii_uppercase, [*self.question.options, *spare], strict=False))

    @property
    def reference(self) -> str:
        verdicts = {"true": _("True"), "false": _("False")} if self.question.type is QuestionType.TRUE_FALSE else {}
        return verdicts.get(self.question.reference, self.question.reference)


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    paper, refusal = paper_preview(upload), ""
    cards = [_card(request.POST, position, read) for position, read in enumerate(paper.questions, 1)]
    title = request.POST.get("title", paper.title)
    if request.method == "POST":
        corrections = {card.position: None if card.left_out else card.question for card in cards}
        try:
            confirm_paper(upload, title=title, corrections=corrections)
        except FaultyQuestions as faulty:
            cards = [replace(card, fault=faulty.faults.get(card.position, "")) for card in cards]
            refusal = _("Nothing was imported. Correct the questions marked in red.")
        except Conflict:
            return redirect("imports:upload", upload.pk)
        except Refusal as error:
            upload.refresh_from_db()
            refusal = str(error)
        else:
            if not follower_id(upload):
                count = sum(not card.left_out for card in cards)
                message = ngettext("%(count)d question was imported.", "%(count)d questions were imported.", count)
                messages.success(request, message % {"count": count})
            return done(request, upload)
    kept = [card for card in cards if not card.left_out]
    return upload_page(
        request,
        upload,
        "paper",
        paper=paper,
        title=title,
        cards=cards,
        count=len(kept),
        total=sum(card.question.max_score or 0 for card in kept),
        doubtful=[card for card in cards if card.read.doubts or card.fault],
        unpointed=sum(not read.points_given for read in paper.questions),
        unpointed_types=_unpointed_types(paper.questions),
        types=[(value, str(label)) for value, label in Question.Type.choices],
        refusal=refusal,
    )


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    if follower := follower_id(upload):
        return redirect("imports:upload", follower)
    return redirect("exams:exam", upload.exam_id)


def _card(sent: QueryDict, position: int, read: ReadQuestion) -> Card:
    """Whatever was not sent stays as it was read."""

    def typed(name: str, old: str) -> str:
        return _text(sent.get(f"{name}-{position}", old))

    was = read.question
    options = [_text(option) for option in sent.getlist(f"option-{position}", list(was.options))[: MAX_OPTIONS + 1]]
    # An option that the file had may be only a picture, and so empty.
    while options and not options[-1] and was.options[len(options) - 1 : len(options)] != ("",):
        options.pop()
    kind = typed("type", was.type)
    question = replace(
        was,
        type=QuestionType(kind) if kind in Question.Type.values else was.type,
        prompt=typed("prompt", was.prompt),
        options=tuple(options),
        reference=typed("reference", was.reference),
        explanation=typed("explanation", was.explanation),
        max_score=read_amount(typed("points", f"{was.max_score:f}")),
    )
    return Card(position, read, question, left_out=f"leave-out-{position}" in sent)


def _text(typed: str) -> str:
    return typed.replace("\r\n", "\n").strip()


def _unpointed_types(questions: tuple[ReadQuestion, ...]) -> list[tuple[Question.Type, object]]:
    suggested = {read.question.type: read.question.max_score for read in questions if not read.points_given}
    return [(Question.Type(kind.value), points) for kind, points in suggested.items()]
