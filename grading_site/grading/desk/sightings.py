from collections.abc import Collection

from grading_site.accounts.models import User
from grading_site.exams.models import Question
from grading_site.grading.blind_checks import record_grades_seen


def note_seen(question: Question, answer_ids: Collection[int], *, teacher: User) -> None:
    record_grades_seen(teacher, answer_ids)
