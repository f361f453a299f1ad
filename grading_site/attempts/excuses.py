"""Students who are excused from an exam or homework, and so are not absent from it."""

from django.utils.translation import gettext as _

from grading_site.accounts.models import Student
from grading_site.attempts.models import Excuse
from grading_site.exams.models import Exam
from grading_site.refusals import Refusal


def excuses(exam: Exam) -> dict[int, Excuse.Kind]:
    """By student id. A paper wins over an excuse, so that a deferred student's score counts once they have sat it."""
    in_force = exam.excuses.exclude(student__in=exam.attempts.values("student"))
    return {student: Excuse.Kind(kind) for student, kind in in_force.values_list("student", "kind")}


def set_excuse(exam: Exam, student: Student, *, kind: str) -> None:
    """An empty `kind` takes the excuse back."""
    if not kind:
        exam.excuses.filter(student=student).delete()
    elif kind not in Excuse.Kind.values:
        raise Refusal(_("Choose deferred or excused."))
    elif exam.attempts.filter(student=student).exists():
        raise Refusal(
            _("%(student)s has a paper, which counts. To excuse them, delete it first.") % {"student": student}
        )
    else:
        Excuse.objects.update_or_create(exam=exam, student=student, defaults={"kind": kind})
