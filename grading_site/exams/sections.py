"""Actions on sections."""

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.texts import checked_text
from grading_site.exams.models import Exam, Section
from grading_site.exams.numbering import lock_exam, lock_unreleased, rearranging, renumber
from grading_site.files.limits import MAX_INSTRUCTION_CHARS, MAX_QUESTIONS
from grading_site.refusals import Refusal

MAX_HEADING_CHARS = 200


@transaction.atomic
def add_section(
    exam: Exam, *, heading: str, instruction: str = "", choose: int | None = None, restarts_numbering: bool = False
) -> Section:
    """At the end of the paper. The first section of a paper takes no question with it."""
    lock_unreleased(exam)
    if (count := exam.sections.count()) >= MAX_QUESTIONS:
        raise Refusal(_("A paper can have at most %(limit)d sections.") % {"limit": MAX_QUESTIONS})
    section = Section(exam=exam, position=count + 1, restarts_numbering=restarts_numbering)
    _save(section, heading, instruction, choose)
    return section


@transaction.atomic
def change_section(
    section: Section, *, heading: str, instruction: str, choose: int | None, restarts_numbering: bool
) -> None:
    lock_exam(section.exam)
    section.refresh_from_db()
    if choose != section.choose:
        lock_unreleased(section.exam)
    section.restarts_numbering = restarts_numbering
    _save(section, heading, instruction, choose)
    renumber(section.exam)


@transaction.atomic
def remove_section(section: Section) -> None:
    """Only the heading goes. Its questions join the section before it."""
    lock_unreleased(section.exam)
    with rearranging(section.exam) as structure:
        for place, contents in enumerate(structure):
            if contents.section == section:
                structure[place - 1].blocks += structure.pop(place).blocks
    section.delete()


def _save(section: Section, heading: str, instruction: str, choose: int | None) -> None:
    section.heading = checked_text(heading, _("Heading"), longest=MAX_HEADING_CHARS)
    section.instruction = checked_text(instruction, _("Instructions"), longest=MAX_INSTRUCTION_CHARS, required=False)
    if choose is not None and not 1 <= choose <= MAX_QUESTIONS:
        raise Refusal(_("The number of questions to answer must be from 1 to %(limit)d.") % {"limit": MAX_QUESTIONS})
    section.choose = choose
    section.save()
