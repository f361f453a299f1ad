"""The order of row locks, which keeps PostgreSQL from deadlocking: exam, questions' states, attempts, answers."""

from grading_site.exams.models import Exam
from grading_site.exams.numbering import lock_exam
from grading_site.grading.assessing import locked_state


def lock_scores(exam: Exam) -> Exam:
    """Lock the exam and all of its questions' states, so that nobody else writes a mark, a grade or a release."""
    locked = lock_exam(exam)
    for question_id in exam.paper().order_by("pk").values_list("pk", flat=True):
        locked_state(question_id)
    return locked
