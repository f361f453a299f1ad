"""Attainment (达成度) of course objectives and knowledge points. docs/reports.md has the formulas."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import lcm

from django.utils.translation import gettext as _

from grading_site.accounts.classes import NO_CLASS, in_class, in_order
from grading_site.accounts.models import Course, User
from grading_site.exams.models import Exam
from grading_site.exams.tagging import by_number
from grading_site.files.tags import MAX_TAGS, is_numbered
from grading_site.refusals import Refusal
from grading_site.reports.grade_sheet import StudentRow, record_rows_seen, student_rows
from grading_site.reports.totals import Status

# Points are counted in parts so small that a hundredth can be shared out among any number of tags exactly.
PARTS = 100 * lcm(*range(1, MAX_TAGS + 1))


@dataclass(frozen=True, kw_only=True)
class GroupAttainment:
    """Of the `n` students for whom any of the tag's questions counts. `earned` and `possible` are their means.

    `reached` of them are at the expected level or above, and the expectation is `met` if `attainment` is.
    """

    n: int
    earned: float | None
    possible: float | None
    attainment: float | None
    reached: int
    met: bool | None


@dataclass(frozen=True, kw_only=True)
class TagAttainment:
    """`questions` are full labels. `by_class` follows the report's `classes`."""

    tag: str
    label: str
    questions: tuple[str, ...]
    overall: GroupAttainment
    by_class: tuple[GroupAttainment, ...]


@dataclass(frozen=True, kw_only=True)
class StudentAttainment:
    """`values` follow the report's objectives and then its topics. `standing` says why a student has none."""

    student_id: int
    number: str
    name: str
    class_name: str
    standing: Status
    values: tuple[float | None, ...]


@dataclass(frozen=True, kw_only=True)
class Attainment:
    """`classes` is empty unless there are several. `ungraded` papers are left out, as are `untagged` questions."""

    expected: float
    ungraded: int
    untagged: tuple[str, ...]
    classes: tuple[str, ...]
    objectives: tuple[TagAttainment, ...]
    topics: tuple[TagAttainment, ...]


class AttainmentReport:
    """Of the students on the roster, over one exam or several of a course."""

    def __init__(self, course: Course, exams: Iterable[Exam], class_name: str = "") -> None:
        self.expected, self.exams = course.expected_attainment, list(exams)
        self._questions: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._earned: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        self._possible: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        self._untagged: list[str] = []
        self.rows = [self._add(exam, class_name) for exam in self.exams]
        self._objectives = [
            ("objectives", tag) for tag in by_number(t for k, t in self._questions if k == "objectives")
        ]
        self._topics = [key for key in self._questions if key[0] == "topics"]
        standings: dict[int, Status] = {}
        for row in (row for rows in self.rows for row in rows):
            if standings.get(row.student_id) is not Status.SCORED:
                standings[row.student_id] = row.standing
        self.students = [
            StudentAttainment(
                student_id=student.pk,
                number=student.number,
                name=student.name,
                class_name=student.class_name,
                standing=standings[student.pk],
                values=tuple(self._group(key, [student.pk]).attainment for key in self._objectives + self._topics),
            )
            for student in course.students.all()
            if student.pk in standings
        ]

    def _add(self, exam: Exam, class_name: str) -> list[StudentRow]:
        """A question's points are shared equally among its objectives, and again among its topics."""
        questions = exam.listed_questions
        rows = student_rows(exam, questions, exam.roster().filter(in_class(class_name)))
        scored = [row for row in rows if row.standing is Status.SCORED]
        for at, question in enumerate(questions):
            label = f"{exam.title} {question.full_label}" if len(self.exams) > 1 else question.full_label
            self._untagged += [] if question.objectives else [label]
            scores = [(row.student_id, entry.score) for row in scored if (entry := row.entries[at])]
            for kind, tags in (("objectives", question.objectives), ("topics", question.topics)):
                for tag in tags:
                    share, key = PARTS // len(tags), (kind, tag)
                    self._questions[key].append(label)
                    self._earned[key].update({pk: int(score * share) for pk, score in scores if score is not None})
                    most = int(question.max_score * share)
                    self._possible[key].update({pk: most for pk, score in scores if score is not None})
        return rows

    def _group(self, key: tuple[str, str], student_ids: Iterable[int]) -> GroupAttainment:
        sums = [(self._earned[key][pk], most) for pk in student_ids if (most := self._possible[key][pk])]
        if not sums:
            return GroupAttainment(n=0, earned=None, possible=None, attainment=None, reached=0, met=None)
        earned, possible = map(sum, zip(*sums, strict=True))
        return GroupAttainment(
            n=len(sums),
            earned=earned / (PARTS * len(sums)),
            possible=possible / (PARTS * len(sums)),
            attainment=earned / possible,
            reached=sum(100 * own >= self.expected * most for own, most in sums),
            met=100 * earned >= self.expected * possible,
        )

    def summary(self) -> Attainment:
        members = defaultdict(list)
        for student in (each for each in self.students if each.standing is Status.SCORED):
            members[student.class_name or NO_CLASS].append(student.student_id)
        classes = in_order(members) if len(members) > 1 else []

        def attainment(key: tuple[str, str]) -> TagAttainment:
            kind, tag = key
            return TagAttainment(
                tag=tag,
                label=_("Objective %(number)s") % {"number": tag} if kind == "objectives" and is_numbered(tag) else tag,
                questions=tuple(self._questions[key]),
                overall=self._group(key, (student.student_id for student in self.students)),
                by_class=tuple(self._group(key, members[name]) for name in classes),
            )

        return Attainment(
            expected=self.expected / 100,
            ungraded=sum(row.standing in (Status.UNGRADED, Status.UNRELEASED) for rows in self.rows for row in rows),
            untagged=tuple(self._untagged) if self._objectives else (),
            classes=tuple(classes),
            objectives=tuple(map(attainment, self._objectives)),
            topics=tuple(map(attainment, self._topics)),
        )

    def record_seen(
        self, teacher: User, students: Sequence[StudentAttainment], *, spare_reserve: bool = False
    ) -> Collection[int]:
        """A student's attainment can give a grade away. Returns the ids of those whose figures must be withheld."""
        ids, hidden = {student.student_id for student in students}, set[int]()
        for rows in self.rows:
            shown = [row for row in rows if row.student_id in ids]
            withheld = record_rows_seen(teacher, shown, spare_reserve=spare_reserve)
            hidden |= {row.student_id for row in shown if row.has_any(withheld)}
        return hidden


def tagged_exams(course: Course) -> list[Exam]:
    """Those with a tag and a paper handed in, the oldest first."""
    sat = course.exams.filter(deleted_at=None, attempts__set_aside=False, attempts__submitted_at__isnull=False)
    exams = sat.distinct().order_by("created_at", "pk")
    return [exam for exam in exams if any(each.objectives or each.topics for each in exam.listed_questions)]


def expect_attainment(course: Course, percent: int) -> None:
    if not 1 <= percent <= 100:
        raise Refusal(_("The expected attainment must be from 1 to 100 percent."))
    course.expected_attainment = percent
    course.save(update_fields=["expected_attainment"])
