"""Who on the roster each student in a file is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from grading_site.accounts.models import Student
from grading_site.accounts.names import name_key, names_agree, names_alike
from grading_site.imports.responses.memory import KnownStudent
from grading_site.imports.responses.values import Choices, Person, StudentAction, UnmatchedStudent


def find_unmatched(
    in_file: Mapping[str, str], roster: Mapping[str, Student], known: Mapping[str, KnownStudent], *, same_file: bool
) -> list[UnmatchedStudent]:
    """`roster` has removed students too. `known` is from earlier files. Those who need a decision come first."""
    by_id = {row.pk: row for row in roster.values()}
    unclaimed: dict[str, list[Person]] = defaultdict(list)
    for number, student in roster.items():
        if student.active and number not in in_file:
            for likeness in {_digits(number), name_key(student.name)} - {""}:
                unclaimed[likeness].append(Person.of(student))
    unmatched = []
    for number, name in in_file.items():
        row, earlier = roster.get(number), known.get(number)
        person = UnmatchedStudent(number=number, name=name, taken=row is not None and not names_agree(name, row.name))
        as_written = row is not None and row.active and not person.taken
        holder = by_id.get(earlier.student_id or 0) if earlier else None
        if as_written and not (same_file and holder and holder != row):
            continue
        if earlier and names_agree(name, earlier.name):
            is_free = holder and holder.active and (holder == row or holder.number not in in_file)
            match = Person.of(holder) if holder and is_free else None
            unmatched.append(
                replace(
                    person,
                    match=match,
                    sure=bool(match),
                    usual=StudentAction.MATCH if match else StudentAction.LEAVE_OUT,
                )
            )
        elif row is None:
            unmatched.append(_by_likeness(person, unclaimed))
        else:
            was_imported = holder == row and earlier is not None and earlier.name == row.name
            unmatched.append(_by_number(person, row, unclaimed, was_imported=was_imported))
    # Two of the file's students cannot be one on the roster.
    claims = Counter(person.match for person in unmatched)
    settled = [
        one
        if claims[one.match] == 1
        else replace(one, match=None, sure=False, usual=one.usual and StudentAction.LEAVE_OUT)
        for one in unmatched
    ]
    return sorted(settled, key=lambda person: not person.doubtful)


def roster_numbers(unmatched: Iterable[UnmatchedStudent], choices: Choices) -> dict[str, str | None]:
    """Each unmatched student's number on the roster, or None if they are left out."""
    return {person.number: person.roster_number(choices) for person in unmatched}


def _by_number(
    person: UnmatchedStudent, row: Student, unclaimed: Mapping[str, list[Person]], *, was_imported: bool
) -> UnmatchedStudent:
    """The number is on the roster, but removed or under another name. `was_imported` under the roster's name."""
    prefixed = [one for one in unclaimed.get(name_key(person.name), ()) if one.number.endswith(person.number)]
    if len(prefixed) == 1:
        return replace(person, match=prefixed[0], sure=True)
    if not row.active:
        return replace(person, usual=StudentAction.LEAVE_OUT)
    misspelt = names_alike(person.name, row.name)
    # An account's name came from the teacher's roster, which is surer than what a student typed.
    corrected = misspelt and was_imported and row.user_id is None
    return replace(person, match=Person.of(row), sure=misspelt, usual=StudentAction.RENAME if corrected else None)


def _by_likeness(person: UnmatchedStudent, unclaimed: Mapping[str, list[Person]]) -> UnmatchedStudent:
    number, name = person.number, person.name
    by_number = [person for person in unclaimed.get(_digits(number), ()) if names_agree(name, person.name)]
    if len(by_number) == 1:
        return replace(person, match=by_number[0], sure=True)
    if len(by_name := unclaimed.get(name_key(name), [])) == 1:
        # Under a different number, a namesake is as likely as a slip of the finger.
        return replace(person, match=by_name[0], sure=number == name or by_name[0].number.endswith(f"-{number}"))
    return person


def _digits(number: str) -> str:
    """Spreadsheets drop leading zeros, and students ignore letter case."""
    return number.lstrip("0").casefold()
