"""Adding a teacher's earlier questions to a paper."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from grading_site.accounts.models import User
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Exam, Lineage, Question
from grading_site.exams.numbering import live, lock_unreleased, rearranging
from grading_site.exams.transfer import append_questions, question_values
from grading_site.refusals import Refusal


def reusable_questions(exam: Exam, teacher: User) -> QuerySet[Question]:
    """Those of the teacher's other exams, in archived courses too."""
    return Question.objects.filter(exam__in=taught_exams(teacher), removed_at=None).exclude(exam=exam)


def families_in(exam: Exam) -> set[str]:
    return set(Lineage.objects.filter(question__in=exam.paper()).values_list("family", flat=True))


def with_parts(questions: QuerySet[Question], ids: Sequence[int]) -> list[list[Question]]:
    """For each id that is among `questions`, that question or, if it is a part of one, all the parts."""
    compounds = questions.filter(pk__in=ids, material__compound=True).values("material")
    wanted = questions.filter(Q(pk__in=ids) | Q(material__in=compounds))
    whole: dict[object, list[Question]] = {}
    for question in wanted.select_related("exam__course", "material", "current_rubric", "lineage"):
        is_part = question.material and question.material.compound
        whole.setdefault(question.material if is_part else question, []).append(question)
    holders = {part.pk: holder for holder, parts in whole.items() for part in parts}
    return [whole[holder] for holder in dict.fromkeys(holders[pk] for pk in ids if pk in holders)]


@transaction.atomic
def reuse_questions(exam: Exam, ids: Sequence[int], *, author: User) -> list[Question]:
    """Add them with their materials, pictures, parts, rubrics and tags. Any that the paper has is left out."""
    lock_unreleased(exam)
    picked = with_parts(reusable_questions(exam, author), ids)
    if not ids:
        raise Refusal(_("Tick at least one question."))
    if not set(ids) <= {part.pk for parts in picked for part in parts}:
        raise Refusal(_("One of these questions is no longer in your other exams or homework. Nothing was added."))
    held = families_in(exam)
    new = [parts for parts in picked if not held.issuperset(part.lineage.family for part in parts)]
    labels = [
        f"{number}（{place}）" if part.material and part.material.compound else str(number)
        for number, parts in enumerate(new, 1)
        for place, part in enumerate(parts, 1)
    ]
    originals = [part for parts in new for part in parts]
    written = zip(question_values(originals), labels, strict=True)
    unsectioned = [replace(each, label=label, section=None) for each, label in written]
    added = append_questions(exam, unsectioned, author=author, originals=originals)
    _sort_into_sections(exam, set(added))
    # Read again, now that they are numbered.
    return list(exam.paper().filter(pk__in=[question.pk for question in added]))


def _sort_into_sections(exam: Exam, added: set[Question]) -> None:
    """A choice question does not stay under 简答题 if a section holds only its type, and all of it must be answered."""
    with rearranging(exam) as structure:
        types = [{one.type for one in live(contents.questions) if one not in added} for contents in structure]
        for block in [block for block in structure[-1].blocks if added.intersection(block.questions)]:
            own = {question.type for question in block.questions}
            homes = [each for each, held in zip(structure, types, strict=True) if held == own]
            homes = [each for each in homes if not (each.section and each.section.choose)]
            if homes and types[-1] and not own <= types[-1]:
                structure[-1].blocks.remove(block)
                homes[-1].blocks.append(block)
