"""Actions on a course's roster."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db import IntegrityError, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from grading_site.accounts.classes import NO_CLASS, in_class, in_order
from grading_site.accounts.codes import as_typed
from grading_site.accounts.courses import lock_course
from grading_site.accounts.custody import known_to_outsiders, managed_ids
from grading_site.accounts.models import Course, Student, User
from grading_site.accounts.names import is_another_class, name_key, names_alike
from grading_site.accounts.texts import checked_text
from grading_site.chunking import CHUNK_SIZE, chunks
from grading_site.files.class_names import MAX_CLASS_CHARS, clean_class
from grading_site.files.students import MAX_NUMBER_CHARS, clean_number
from grading_site.files.values import RosterEntry
from grading_site.refusals import Conflict, Refusal

MAX_STUDENTS = 20_000


@dataclass(frozen=True, kw_only=True)
class Renaming:
    number: str
    old_name: str
    name: str


@dataclass(frozen=True, kw_only=True)
class ClassChange:
    number: str
    old_class_name: str
    class_name: str


@dataclass(frozen=True, kw_only=True)
class RosterChange:
    """Students `not_in_file` stay on the roster. The last three are empty unless accounts were asked for."""

    added: tuple[RosterEntry, ...]
    renamed: tuple[Renaming, ...]
    class_changed: tuple[ClassChange, ...] = ()
    unchanged: tuple[RosterEntry, ...]
    not_in_file: tuple[RosterEntry, ...]
    new_accounts: tuple[str, ...]
    invited: tuple[str, ...]
    """Numbers with an account from another teacher. These students join with the code on their slip."""
    unavailable: tuple[str, ...]
    """Numbers that are someone else's username. These students are on the roster, but cannot sign in."""


@dataclass
class _Accounts:
    """What each student number that has no account on this roster is to get."""

    new: dict[str, User] = field(default_factory=dict)
    linked: dict[str, User] = field(default_factory=dict)
    invited: dict[str, User] = field(default_factory=dict)
    unavailable: list[str] = field(default_factory=list)


def names_by_number(course: Course) -> dict[str, str]:
    """With removed students, whose numbers and accounts are still theirs."""
    return dict(course.students.values_list("number", "name"))


def checked_prefix(typed: str) -> str:
    """What goes before the numbers of a second class."""
    return checked_text(as_typed(typed), _("Prefix"), longest=20, required=False)


def checked_class(typed: str) -> str:
    return checked_text(clean_class(typed), _("Class"), longest=MAX_CLASS_CHARS, required=False)


def preview_roster(
    course: Course, entries: Sequence[RosterEntry], *, teacher: User, create_accounts: bool
) -> RosterChange:
    """What `apply_roster` would do."""
    rows = {row.number: row for row in course.students.all()}
    names = _names(entries, rows)
    accounts = _plan_accounts(course, names if create_accounts else {}, rows, teacher)
    return _change(names, _classes(entries, rows), rows, accounts)


@transaction.atomic
def apply_roster(
    course: Course,
    entries: Sequence[RosterEntry],
    *,
    teacher: User,
    create_accounts: bool,
    reorder: bool = True,
    previewed: bool = False,
) -> RosterChange:
    """Add students, or change their names and classes. With `reorder`, entries for most of them also give the order.

    Entries that look like another class are refused, unless the teacher has `previewed` the renamings.
    """
    lock_course(course)
    rows = {row.number: row for row in course.students.all()}
    names = _names(entries, rows)
    if not previewed and is_another_class({one.number: one.name for one in entries}, names_by_number(course)):
        raise Refusal(
            _("These numbers belong to other students. For another class, put a prefix such as 2- before them.")
        )
    accounts = _plan_accounts(course, names if create_accounts else {}, rows, teacher)
    classes = _classes(entries, rows)
    change = _change(names, classes, rows, accounts)
    try:
        User.objects.bulk_create(accounts.new.values(), batch_size=CHUNK_SIZE)
    except IntegrityError as error:
        raise Conflict(_("Someone else has just created one of these accounts. Try again.")) from error

    before = {number: _stored(row) for number, row in rows.items()}
    old_classes = {row.pk: row.class_name for row in rows.values()}
    whole_class = reorder and len(names) - len(change.added) > len(change.not_in_file)
    for position, number in enumerate(names | rows if whole_class else rows | names, 1):
        row = rows[number] = rows.get(number) or Student(course_id=course.pk, number=number)
        row.position = position
        if number in names:
            row.name, row.class_name, row.active = names[number], classes[number], True
        if account := accounts.new.get(number) or accounts.linked.get(number):
            row.user, row.invited = account, None
        elif number in accounts.invited:
            row.invited = accounts.invited[number]
    _save([row for number, row in rows.items() if _stored(row) != before.get(number)])
    _rename_accounts(course, [rows[renaming.number] for renaming in change.renamed], teacher)
    if change.class_changed:
        _follow_classes(course, old_classes)
    return change


def add_student(course: Course, *, number: str, name: str, class_name: str = "", teacher: User) -> RosterChange:
    number = as_typed(number)
    if holder := course.students.filter(number=number).first():
        if holder.active:
            raise Refusal(_("%(number)s is already on the roster.") % {"number": number})
        if not names_alike(name, holder.name):
            raise _number_taken(holder)
    entries = [RosterEntry(number=number, name=name, class_name=class_name)]
    return apply_roster(course, entries, teacher=teacher, create_accounts=True, reorder=False)


def create_missing_accounts(course: Course, *, teacher: User) -> RosterChange:
    numbers = course.students.filter(active=True, user=None).values_list("number", flat=True)
    entries = [RosterEntry(number=number, name="") for number in numbers]
    return apply_roster(course, entries, teacher=teacher, create_accounts=True, reorder=False)


@transaction.atomic
def rename_student(student: Student, name: str, *, teacher: User) -> None:
    student.name = checked_text(name, _("Name"), longest=100)
    student.save(update_fields=["name"])
    _rename_accounts(student.course, [student], teacher)


@transaction.atomic
def set_class(student: Student, class_name: str) -> None:
    """Their papers stay theirs, even in exams that are not set for the new class."""
    lock_course(student.course)
    before = _classes_by_id(student.course)
    student.class_name = checked_class(class_name)
    student.save(update_fields=["class_name"])
    _follow_classes(student.course, before)


@transaction.atomic
def rename_class(course: Course, old: str, new: str) -> str:
    """Exams that are set for it follow. Giving it another class's name merges the two. Returns the name as stored."""
    lock_course(course)
    before, new = _classes_by_id(course), checked_class(new)
    if not old or not course.students.filter(in_class(old)).update(class_name=new):
        raise Refusal(_("This course has no class %(name)s.") % {"name": old})
    _follow_classes(course, before, merge=True)
    return new or NO_CLASS


def _classes_by_id(course: Course) -> dict[int, str]:
    return dict(course.students.values_list("pk", "class_name"))


def _follow_classes(course: Course, before: Mapping[int, str], *, merge: bool = False) -> None:
    """Keep exams right after students have changed class. `before` has each one's old class.

    An exam follows a class that is gone, as when a new roster spells it otherwise, but only with `merge` into a class
    that has anyone it was not set for. One that is over goes on expecting the very students that it did.
    """
    students = [row for row in course.students.values_list("pk", "class_name", "active") if row[0] in before]
    sources: dict[str, set[str]] = defaultdict(set)
    for pk, new, active in students:
        if active or merge:
            sources[new or NO_CLASS].add(before[pk] or NO_CLASS)
    for exam in course.exams.all():
        if not (named := set(exam.classes)):
            continue
        expected = {pk for pk, old in before.items() if exam.expects(pk, old)}
        gone = named - sources.keys()
        heirs = {new: old & gone for new, old in sources.items() if old & gone and (merge or old <= named)}
        exam.classes = in_order({*named, *heirs}.difference(*heirs.values()))
        differing = [pk for pk, new, _active in students if (pk in expected) != exam.is_set_for(new)]
        exam.moved = {str(pk): pk in expected for pk in differing} if differing and exam.is_over() else {}
        exam.save(update_fields=["classes", "moved"])


@transaction.atomic
def renumber_student(student: Student, number: str, *, teacher: User) -> None:
    """Their papers stay theirs. An account in this course alone takes the number as its username, if that is free."""
    number = checked_text(clean_number(number), _("Student number"), longest=MAX_NUMBER_CHARS)
    lock_course(student.course)
    if holder := student.course.students.filter(number=number).first():
        if holder != student:
            raise _number_taken(holder)
        return
    # An invitation was to the account with the wrong number.
    student.number, student.invited = number, None
    student.save(update_fields=["number", "invited"])
    account, username = student.user, as_typed(number)[:MAX_NUMBER_CHARS]
    is_free = bool(username) and not User.objects.filter(username=username).exists()
    if account and is_free and account.roster_rows.count() == 1 and account.pk in managed_ids(teacher, student.course):
        account.username = username
        account.save(update_fields=["username"])


def set_enrolled(student: Student, enrolled: bool) -> None:
    """A removed student's work is kept, and comes back with them."""
    papers = student.attempts(manager="with_set_aside")
    if enrolled and not (student.active or student.user_id or student.attempts.exists()) and papers.exists():
        raise Refusal(_("This row only holds a deleted paper. To bring it back, move the paper to its student."))
    student.active = enrolled
    student.save(update_fields=["active"])


def _number_taken(holder: Student) -> Refusal:
    if holder.active:
        message = _("That number belongs to %(student)s. If this is the same person, move the papers there instead.")
    else:
        message = _("That number belongs to %(student)s, who was removed. Put them back, or change their number first.")
    return Refusal(message % {"student": holder})


def _names(entries: Sequence[RosterEntry], rows: dict[str, Student]) -> dict[str, str]:
    """Each number once, in order. An empty name never replaces a known one."""
    names: dict[str, str] = {}
    number_label, name_label = _("Student number"), _("Name")
    for entry in entries:
        number = checked_text(entry.number, number_label, longest=64)
        name = checked_text(entry.name, name_label, longest=100, required=False)
        names[number] = name or names.get(number) or (rows[number].name if number in rows else "")
    if len(names.keys() | rows.keys()) > MAX_STUDENTS:
        raise Refusal(_("A course can have at most %(limit)d students.") % {"limit": MAX_STUDENTS})
    return names


def _classes(entries: Sequence[RosterEntry], rows: dict[str, Student]) -> dict[str, str]:
    """By number. An empty class never replaces a known one."""
    given = {entry.number.strip(): name for entry in entries if (name := checked_class(entry.class_name))}
    return defaultdict(str, {number: row.class_name for number, row in rows.items()} | given)


def _plan_accounts(course: Course, names: dict[str, str], rows: dict[str, Student], teacher: User) -> _Accounts:
    wanted = {number: as_typed(number) for number in names if number not in rows or rows[number].user_id is None}
    if not wanted:
        return _Accounts()
    found = {
        user.username: user for chunk in chunks(wanted.values()) for user in User.objects.filter(username__in=chunk)
    }
    foreign = known_to_outsiders(found.values(), course)
    taken = {as_typed(number) for number, row in rows.items() if row.user_id}
    plan = _Accounts()
    for number, username in wanted.items():
        account = found.get(username)
        if username in taken or not 0 < len(username) <= 64 or (account and not _could_be(account, names[number])):
            plan.unavailable.append(number)
        elif account:
            # Without two names to compare, the number alone does not show that this is the same person.
            same_person = bool(names[number] and account.name)
            (plan.linked if same_person and account.pk not in foreign else plan.invited)[number] = account
        else:
            plan.new[number] = User(username=username, name=names[number], role=User.Role.STUDENT, created_by=teacher)
            plan.new[number].issue_first_password()
        taken.add(username)
    return plan


def _could_be(account: User, name: str) -> bool:
    """Classes that each count from 01 give one number to different people."""
    return not account.teaches and (not name or not account.name or as_typed(name) == as_typed(account.name))


def _change(
    names: dict[str, str], classes: Mapping[str, str], rows: dict[str, Student], accounts: _Accounts
) -> RosterChange:
    old = {
        number: RosterEntry(number=number, name=row.name, class_name=row.class_name)
        for number, row in rows.items()
        if row.active
    }
    entries = [RosterEntry(number=number, name=name, class_name=classes[number]) for number, name in names.items()]
    return RosterChange(
        added=tuple(entry for entry in entries if entry.number not in old),
        renamed=tuple(
            Renaming(number=number, old_name=rows[number].name, name=name)
            for number, name in names.items()
            if number in rows and rows[number].name != name
        ),
        class_changed=tuple(
            ClassChange(number=number, old_class_name=old[number].class_name, class_name=classes[number])
            for number in names
            if number in old and old[number].class_name != classes[number]
        ),
        unchanged=tuple(entry for entry in entries if old.get(entry.number) == entry),
        not_in_file=tuple(entry for number, entry in old.items() if number not in names),
        new_accounts=tuple(accounts.new),
        invited=tuple(accounts.invited),
        unavailable=tuple(accounts.unavailable),
    )


def _stored(row: Student) -> tuple[object, ...]:
    return row.name, row.class_name, row.position, row.active, row.user_id, row.invited_id


def _save(rows: list[Student]) -> None:
    # An upsert, because bulk_update takes seconds for a few thousand rows.
    for row in rows:
        row.pk = None
    Student.objects.bulk_create(
        rows,
        batch_size=CHUNK_SIZE,
        update_conflicts=True,
        unique_fields=["course", "number"],
        update_fields=["name", "class_name", "position", "active", "user", "invited"],
    )


def _rename_accounts(course: Course, rows: list[Student], teacher: User) -> None:
    managed = managed_ids(teacher, course) if rows else set()
    name_on_roster = Subquery(Student.objects.filter(course=course, user=OuterRef("pk")).values("name")[:1])
    for chunk in chunks([row.user_id for row in rows if row.user_id in managed]):
        User.objects.filter(pk__in=chunk).update(name=name_on_roster)


def find_student(students: QuerySet[Student], typed: str) -> Student | None:
    """By number, or by a name that only one has."""
    if found := students.filter(number=clean_number(typed.replace("\0", ""))).first():
        return found
    named = [student for student in students if student.name and name_key(student.name) == name_key(typed)]
    return named[0] if len(named) == 1 else None
