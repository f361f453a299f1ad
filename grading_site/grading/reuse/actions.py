"""A teacher's switch for one question's earlier marks."""

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.exams.models import Lineage, Question
from grading_site.exams.numbering import lock_exam
from grading_site.grading.reuse.sources import Use, earlier_marks
from grading_site.grading.tasks import request_learning
from grading_site.refusals import Refusal


@transaction.atomic
def use_earlier_marks(question: Question, *, used: bool, teacher: User) -> None:
    """Where that is unsure, using them says that it is the same question."""
    if lock_exam(question.exam).released_at:
        raise Refusal(_("The scores are released, so the earlier marks that their grades learnt from are fixed."))
    found = earlier_marks(question.exam, [question], teacher).get(question.pk)
    if used and found and found.use is Use.ON:
        return
    lineage = Lineage.objects.get(pk=question.pk)
    if used and found and found.use is Use.UNSURE:
        lineage.family, lineage.former_family = lineage.former_family, ""
    lineage.teacher, lineage.declined = teacher if used else None, not used
    lineage.save()
    request_learning(question)
