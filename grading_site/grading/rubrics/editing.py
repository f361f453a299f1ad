"""What is typed in the question editor, and what saving it does."""

from dataclasses import replace
from functools import cached_property

from django.db import transaction
from django.http import QueryDict

from grading_site.accounts.models import User
from grading_site.exams.answers import check_type, is_answered, likely_moves
from grading_site.exams.models import Exam, Question
from grading_site.exams.numbering import lock_unreleased
from grading_site.exams.question_form import QuestionForm, faults_of
from grading_site.exams.questions import add_question, place_question
from grading_site.exams.slots import Moves, match_slots, slots, stays
from grading_site.files.specs import DEFAULT_POINTS
from grading_site.grading.rubrics.forms import DetailsForm, MovesForm, placing_of
from grading_site.grading.rubrics.previews import save_rubric
from grading_site.refusals import Refusal
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.drafting import is_unsure, unconfirmed_drafts


def empty_question(exam: Exam, asked_type: str) -> engine.Question:
    """A new question is scored like the last one of its type."""
    kind = engine.QuestionType(asked_type if asked_type in Question.Type.values else engine.QuestionType.OPEN)
    empty = engine.Question(type=kind, prompt="", max_score=DEFAULT_POINTS[kind])
    if (last := exam.paper().filter(type=kind.value).last()) is None:
        return empty
    like = last.rubric.spec
    old = like.key
    key = old and engine.Key(text="", partial_credit=old.partial_credit, partial_points=old.partial_points)
    return replace(empty, max_score=like.max_score, step=like.step, key=key)


class Edit:
    """The editor's forms as they were sent. `question` is None for a new one."""

    def __init__(self, data: QueryDict, exam: Exam, question: Question | None = None) -> None:
        self.data, self.exam, self.question = data.copy(), exam, question
        # A place or number that was left alone must not undo a change made since the page was opened.
        for name, stored in (placing_of(question) if question else {}).items():
            if data.get(name) == data.get(f"initial-{name}"):
                self.data[name] = stored
        start = question.rubric.spec if question else empty_question(exam, data.get("type", ""))
        self.form = QuestionForm(data, start=start, is_new=question is None)
        self.details = DetailsForm(self.data, exam=exam, initial={})

    @property
    def faults(self) -> list[str]:
        return self.form.faults + faults_of(self.details)

    @property
    def spec(self) -> engine.Question:
        if self.faults:
            raise Refusal("\n".join(self.faults))
        spec = replace(self.form.spec, material=self.details.material.text if self.details.material else "")
        return replace(spec, rubric=replace(spec.rubric, confirmed=True)) if self.confirms_draft else spec

    @cached_property
    def confirms_draft(self) -> bool:
        """Whether the page asks the teacher to check drafted points, which saving then confirms."""
        spec = self.form.spec
        return is_unsure(spec) or bool(self.data.get("asked_to_check") and unconfirmed_drafts(spec))

    def changes_grading(self, question: Question) -> bool:
        old = question.rubric.spec
        return replace(self.spec, html=old.html) != old or slots(self.spec) != slots(old)

    def changes_place(self, question: Question) -> bool:
        return any(self.details.cleaned_data[name] != stored for name, stored in placing_of(question).items())

    def changes_anything(self, question: Question) -> bool:
        stored = (question.rubric.spec, question.rubric.explanation)
        return (self.spec, self.details.cleaned_data["explanation"]) != stored or self.changes_place(question)

    @transaction.atomic
    def check_allowed(self, question: Question) -> None:
        """Refuse now what saving would refuse after the teacher has been through the preview."""
        check_type(question, self.spec)
        if self.spec.max_score != question.max_score or self.details.holder != (question.material or question.section):
            lock_unreleased(self.exam)

    def moves_form(self, question: Question) -> MovesForm | None:
        """None if the edit leaves every written answer where it is."""
        old, new = question.rubric.spec, self.spec
        matched, likely = match_slots(slots(old), slots(new)), likely_moves(question, new)
        if stays(matched) or not is_answered(question) or (self.exam.released_at and stays(likely)):
            return None
        return MovesForm(self.data, old=old, new=new, likely=likely if len(slots(old)) == len(slots(new)) else matched)

    @transaction.atomic
    def save(self, teacher: User, moves: Moves | None = None) -> Question:
        spec, typed, holder = self.spec, self.details.cleaned_data, self.details.holder
        explanation, label = typed["explanation"], typed["label"]
        if question := self.question:
            save_rubric(
                question, spec, teacher=teacher, based_on=typed["version"], explanation=explanation, moves=moves
            )
        else:
            question = add_question(self.exam, spec, author=teacher, explanation=explanation, label=label, under=holder)
        if self.changes_place(question):
            place_question(question, under=holder, label=label, author=teacher)
        return question
