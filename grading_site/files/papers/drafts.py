"""A paper as far as a reader has made it out."""

from dataclasses import dataclass, field
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.notices import Notices
from grading_site.files.values import BadFile, Picture
from termsim_engine.scoring.rubric import QuestionType

# Around underlined words, which in a blank to fill are its answer. From Unicode's non-characters, so no text has them.
UNDERLINE_START, UNDERLINE_END = "\ufdd0", "\ufdd1"


@dataclass
class Line:
    """A line of a document. `listing` names the automatic list that numbered it; `cells` is set for a table's row."""

    text: str
    pictures: list[Picture] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    listing: str | None = None
    cells: list[str] | None = None


@dataclass
class Draft:
    """`answer` is as written. `blanks` and `correct` (option indexes) replace it where the file is more exact."""

    prompt: str = ""
    label: str = ""
    type: QuestionType | None = None
    options: list[str] = field(default_factory=list)
    answer: str = ""
    blanks: list[str] = field(default_factory=list)
    correct: list[int] = field(default_factory=list)
    explanation: str = ""
    points: Decimal | None = None
    points_per_blank: Decimal | None = None
    pictures: list[Picture] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


@dataclass
class DraftPaper:
    questions: list[Draft] = field(default_factory=list)
    title: str = ""
    declared_total: Decimal | None = None
    notices: Notices = field(default_factory=Notices)

    def add(self, draft: Draft) -> None:
        if len(self.questions) >= MAX_QUESTIONS:
            raise BadFile(_("A paper can have at most %(limit)d questions.") % {"limit": MAX_QUESTIONS})
        self.questions.append(draft)
