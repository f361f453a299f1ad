"""The question types. Each has a module here, templates in exams/types/, and if it is closed, a key in the engine.

No model is imported, so the command line can use them too.
"""

from grading_site.exams.types.base import Kind
from grading_site.exams.types.blank import Blanks
from grading_site.exams.types.choice import MultipleChoice, SingleChoice
from grading_site.exams.types.open import Open
from grading_site.exams.types.verdict import Verdict
from termsim_engine.scoring.rubric import QuestionType

KINDS: dict[str, Kind] = {
    QuestionType.SINGLE: SingleChoice(),
    QuestionType.MULTIPLE: MultipleChoice(),
    QuestionType.TRUE_FALSE: Verdict(),
    QuestionType.BLANK: Blanks(),
    QuestionType.OPEN: Open(),
}


def kind_of(question_type: str) -> Kind:
    return KINDS[question_type]
