"""A paper as far as a reader has made it out."""

from dataclasses import dataclass, field
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.notices import Notices, excerpt
from grading_site.files.papers.source import Source
from grading_site.files.values import BadFile, PaperQuestion, Picture, ReadLine, Section
from termsim_engine.scoring.rubric import Html, Question, QuestionType

CHOICES = (QuestionType.SINGLE, QuestionType.MULTIPLE)


@dataclass
class Draft:
    """`answer` is as written. `blanks` and `correct` (option indexes) replace it where the file is more exact."""

    prompt: str = ""
    label: str = ""
    type: QuestionType | None = None
    options: list[str] = field(default_factory=list)
    answer: str = ""
    blanks: list[str] = field(default_factory=list)
    tolerance: Decimal = Decimal(0)
    correct: list[int] = field(default_factory=list)
    explanation: str = ""
    objectives: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    points: Decimal | None = None
    points_per_blank: Decimal | None = None
    pictures: list[Picture] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    section: Section | None = None
    material: str = ""
    """Rich text, as in `PaperQuestion`. So are `html` and `exact`."""
    html: Html = field(default_factory=Html)
    exact: Question | None = None
    finished: PaperQuestion | None = None
    """Set if nothing is left to work out, as in an exported row that nobody has edited."""
    source: Source = field(default_factory=Source)
    """Where it has any lines, `html` is made from them."""
    rules: str = ""
    """What a key says about the marking of its section."""
    start: tuple[int, int] | None = None
    confidence: float = 1.0

    @property
    def is_answered(self) -> bool:
        return bool(self.answer or self.blanks or self.correct)

    @property
    def is_choice(self) -> bool:
        return self.type in CHOICES or (self.type is None and len(self.options) > 1)

    def explain(self, text: str) -> None:
        self.explanation = f"{self.explanation}\n{text}".strip()

    def take_feedback_as_answer(self) -> None:
        """GIFT has no field for an essay's standard answer, and a paper may say only 见解析."""
        if self.explanation and not self.answer:
            self.answer, self.explanation = self.explanation, ""
            self.doubts.append(_("Its standard answer was taken from its explanation or feedback."))

    def take_as_open(self, unsupported_type: str, pairs: list[tuple[str, str]]) -> None:
        """`pairs` are those of a matching question."""
        self.type = QuestionType.OPEN
        self.prompt += "".join(f"\n{left}" for left, _right in pairs if left)
        self.answer = "\n".join(f"{left} → {right}" for left, right in pairs if left)
        message = _("The type “%(type)s” is not supported, so it was taken as an open question.")
        self.doubts.append(message % {"type": excerpt(unsupported_type)})


@dataclass
class DraftPaper:
    questions: list[Draft] = field(default_factory=list)
    title: str = ""
    instructions: str = ""
    declared_total: Decimal | None = None
    notices: Notices = field(default_factory=Notices)
    empty_sections: list[tuple[int, Section]] = field(default_factory=list)
    lines: tuple[ReadLine, ...] = ()

    def add(self, draft: Draft) -> None:
        if len(self.questions) >= MAX_QUESTIONS:
            raise too_many_questions()
        self.questions.append(draft)

    def leave_out(self, text: str, line: int | None = None) -> None:
        self.notices.add(_("“%(text)s” is not a question, and was left out.") % {"text": excerpt(text)}, line=line)


def too_many_questions() -> BadFile:
    return BadFile(_("A paper can have at most %(limit)d questions.") % {"limit": MAX_QUESTIONS})
