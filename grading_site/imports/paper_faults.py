"""What keeps a previewed question from being imported, until the teacher repairs it or accepts it as it is.

Each can be right: a paper that was sat in print may give only its keys, and 维生素（A） is no key.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.exams.types import kind_of
from grading_site.files.notices import excerpt
from grading_site.files.papers.leaks import shown_key
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

_ROOM_FOR_ANSWER = re.compile(r"[(（]\s*[)）]|[_＿。.]")


class FaultKind(StrEnum):
    NO_STEM = "no_stem"
    NO_OPTIONS = "no_options"
    SHOWN_KEY = "shown_key"


@dataclass(frozen=True)
class Fault:
    """`words` are those that look like a key."""

    kind: FaultKind
    words: str = ""

    def __str__(self) -> str:
        return {
            FaultKind.NO_STEM: _("Its text was not found."),
            FaultKind.NO_OPTIONS: _("Some or all of its options were not found."),
            FaultKind.SHOWN_KEY: _("Students would see “%(text)s”, which looks like a key.")
            % {"text": excerpt(self.words)},
        }[self.kind]


def question_faults(question: PaperQuestion) -> Iterator[Fault]:
    if _is_empty(_ROOM_FOR_ANSWER.sub("", question.prompt), question.html.prompt):
        yield Fault(FaultKind.NO_STEM)
    options, formatted = question.options, question.html.options or question.options
    if kind_of(question.type).has_options and (len(options) < 2 or any(map(_is_empty, options, formatted))):
        yield Fault(FaultKind.NO_OPTIONS)
    if words := shown_key(question):
        yield Fault(FaultKind.SHOWN_KEY, words)


def front_faults(instructions: str) -> Iterator[Fault]:
    """Students read the paper's instructions too."""
    if words := shown_key(PaperQuestion(type=QuestionType.OPEN, prompt=instructions)):
        yield Fault(FaultKind.SHOWN_KEY, words)


def _is_empty(text: str, html: str) -> bool:
    return not (text.strip() or richtext.picture_digests(html))
