"""Tagging questions with objectives and knowledge points. Tags are no part of a rubric, so nothing is regraded."""

import re
from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.accounts.models import Course
from grading_site.exams.models import Exam, Question
from grading_site.exams.numbering import lock_exam
from grading_site.files.tags import MAX_TAG_CHARS, MAX_TAGS, split_objectives, split_topics, within_limits
from grading_site.refusals import Refusal

SPLITTERS = {"objectives": split_objectives, "topics": split_topics}


@transaction.atomic
def tag_questions(exam: Exam, typed: Mapping[int, Mapping[str, str]]) -> None:
    """`typed` has `objectives` and `topics` as text, by question id. What it does not name stays as it is."""
    lock_exam(exam)
    questions = [question for question in exam.paper() if question.pk in typed]
    for question in questions:
        for field, text in typed[question.pk].items():
            if within_limits(tags := SPLITTERS[field](text)) != tags:
                message = _(
                    "Question %(number)s can have at most %(count)d tags of a kind, of %(limit)d characters each."
                )
                raise Refusal(message % {"number": question.full_label, "count": MAX_TAGS, "limit": MAX_TAG_CHARS})
            setattr(question, field, list(tags))
    Question.objects.bulk_update(questions, list(SPLITTERS), batch_size=100)


def course_tags(course: Course, field: str) -> list[str]:
    questions = Question.objects.filter(exam__course=course, exam__deleted_at=None, removed_at=None)
    return by_number(tag for tags in questions.values_list(field, flat=True) for tag in tags)


def by_number(tags: Iterable[str]) -> list[str]:
    """Each once, sorted so that 2 comes before 10."""
    return sorted(set(tags), key=lambda tag: (re.sub(r"\d+", lambda digits: digits[0].zfill(4), tag), tag))
