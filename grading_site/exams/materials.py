"""Actions on materials."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.accounts.models import User
from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.models import Exam, Material, Section
from grading_site.exams.numbering import lock_exam, lock_unreleased, renumber
from grading_site.exams.pictures import claim_pictures
from grading_site.exams.questions import remove_question, revise_question
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.refusals import Conflict, Refusal


@transaction.atomic
def add_material(exam: Exam, *, html: str, compound: bool, author: User, section: Section | None = None) -> Material:
    """At the end of `section`, or else of the paper. It has no question yet."""
    lock_unreleased(exam)
    if exam.materials.filter(removed_at=None).count() >= MAX_QUESTIONS:
        raise Refusal(_("A paper can have at most %(limit)d materials.") % {"limit": MAX_QUESTIONS})
    html = _checked(exam, html, compound, author)
    return exam.materials.create(section=section or exam.sections.last(), html=html, compound=compound)


@transaction.atomic
def change_material(material: Material, *, html: str, compound: bool, author: User, based_on: int) -> None:
    """Its questions are graded again if its words change. `based_on` is the version that the author was looking at."""
    lock_exam(material.exam)
    material.refresh_from_db()
    if material.version != based_on:
        raise Conflict(
            _("Someone else has just changed this material. Save again to replace their version with yours.")
        )
    material.html, material.compound = _checked(material.exam, html, compound, author), compound
    material.version += 1
    material.save()
    for question in material.questions.select_related("current_rubric"):
        revise_question(question, question.rubric.spec, author=author, based_on=question.rubric.number)
    renumber(material.exam)


@transaction.atomic
def remove_material(material: Material) -> None:
    """With its questions. Restoring one of them brings the material back."""
    lock_unreleased(material.exam)
    for question in material.questions.filter(removed_at=None):
        remove_question(question)
    material.removed_at = timezone.now()
    material.save(update_fields=["removed_at"])


def _checked(exam: Exam, html: str, compound: bool, author: User) -> str:
    html = richtext.clean(html)
    checked_text(richtext.to_text(html), _("Material"), longest=MAX_TEXT_CHARS, required=not (html or compound))
    claim_pictures(exam, html, teacher=author)
    return html
