"""A program sends and reads the letters that its student sees. Where options are shuffled, they are translated here.

The order is part of the question's `layout`, so that an answer means what was read even if the paper has changed since:
options listed as CADB under layout 2 have the layout 3142002.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from django.utils.translation import gettext as _

from grading_site.attempts.actions import Edit
from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.paper import read_paper
from grading_site.attempts.shuffling import MAX_SHUFFLED_OPTIONS, paper_for, shown_letters
from grading_site.exams.models import Question
from grading_site.refusals import Refusal
from termsim_engine.scoring.choices import read_choice

_LAYOUTS = 1000
_DIGITS, _LETTERS = "123456789", ascii_uppercase[:MAX_SHUFFLED_OPTIONS]


def layout_of(question: Question) -> int:
    return int(question.option_order.translate(str.maketrans(_LETTERS, _DIGITS)) or 0) * _LAYOUTS + question.layout


def shown_answers(answers: Iterable[Answer], questions: Sequence[Question]) -> list[Answer]:
    """With their texts changed in memory, for reading only."""
    letters, answers = {question.pk: shown_letters(question) for question in questions}, list(answers)
    for answer in answers:
        if (shown := letters.get(answer.question_id)) and set(answer.text) <= shown.keys():
            answer.text = "".join(sorted(shown[letter] for letter in answer.text))
    return answers


def stored_edits(attempt: Attempt, edits: Sequence[Edit]) -> Sequence[Edit]:
    if not attempt.shuffles_options:
        return edits
    questions = {question.pk: question for question in paper_for(attempt, read_paper(attempt.exam)).questions}
    return [_stored(edit, questions.get(edit.question_id)) for edit in edits]


def _stored(edit: Edit, question: Question | None) -> Edit:
    now = layout_of(question) if question else 0
    digits, layout = divmod(now if edit.layout is None else edit.layout, _LAYOUTS)
    if digits <= 0:
        return edit
    order = str(digits).translate(str.maketrans(_DIGITS, _LETTERS))
    if "".join(sorted(order)) != _LETTERS[: len(order)]:
        raise Refusal(_("That layout is not this question's. Read the paper again."))
    options = question.options if question and edit.layout in (None, now) else [""] * len(order)
    chosen = read_choice(edit.text, options, several=not question or question.type == Question.Type.MULTIPLE) or ()
    text = "".join(sorted(order[ascii_uppercase.index(letter)] for letter in chosen))
    return replace(edit, text=text or edit.text, layout=layout)
