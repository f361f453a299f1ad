"""Handwriting, for the pages of the apps below this one."""

from collections import Counter
from collections.abc import Iterable

from django import template

from grading_site.attempts.models import Answer, Attempt
from grading_site.exams.models import Exam, Question
from grading_site.exams.types.base import Choice
from grading_site.grading.desk.groups import IdenticalAnswers
from grading_site.grading.evidence import Evidence, apportion_stored, show_evidence
from grading_site.grading.models import Assessment
from grading_site.scans.display import Picture, Written, written_answers
from grading_site.scans.models import Sorting
from grading_site.scans.photos import late_photos, photos_of

register = template.Library()
register.simple_tag(written_answers)


@register.filter
def of_answer(written: dict[int, Written], answer_id: int) -> Written | None:
    return written.get(answer_id) if written else None


@register.filter
def member_ids(members: Iterable[IdenticalAnswers]) -> list[int]:
    return [pk for copies in members for pk in copies.ids]


@register.filter
def shared_evidence(copies: IdenticalAnswers, question: Question) -> Evidence | None:
    assessed = Assessment.objects.filter(answer=copies.first, answer__pending=False).defer("features")
    if (stored := assessed.select_related("rubric").first()) is None:
        return None
    return show_evidence(copies.text, apportion_stored(stored, None), question_type=question.type)


@register.simple_tag
def pictures(written: Written, evidence: Evidence | None) -> list[Picture]:
    return written.pictures(evidence or None)


@register.filter
def has_sheet(written: dict[int, Written]) -> bool:
    return any(clip.page_id for each in written.values() for clip in each.clips)


@register.filter
def bubbles(answer: Answer) -> list[Choice]:
    return answer.question.kind.choices(answer.question.rubric.spec, answer.text)


@register.filter
def pages_to_sort(exam: Exam) -> int:
    doubts = Sorting.objects.filter(exam=exam).values_list("doubts", flat=True).first() or 0
    return doubts + late_photos(exam).count()


@register.filter
def photo_counts(attempt: Attempt) -> dict[str, int]:
    return dict(Counter(photos_of(attempt).values_list("state", flat=True)))
