"""Who on the roster each student in a file is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from grading_site.accounts.models import Student
from grading_site.accounts.names import name_key, names_agree, names_alike
from grading_site.imports.responses.memory import Known
from grading_site.imports.responses.values import Choices, Fate, Person, Stranger


def find_strangers(
    in_file: Mapping[str, str], roster: Mapping[str, Student], known: Mapping[str, Known], *, same_file: bool
) -> list[Stranger]:
    """`roster` has removed students too. `known` is from earlier files. Strangers who need a decision come first."""
    by_id = {row.pk: row for row in roster.values()}
    unclaimed: dict[str, list[Person]] = defaultdict(list)
    for number, student in roster.items():
        if student.active and number not in in_file:
            for likeness in {_digits(number), name_key(student.name)} - {""}:
                unclaimed[likeness].append(Person.of(student))
    strangers = []
    for number, name in in_file.items():
        row, earlier = roster.get(number), known.get(number)
        stranger = Stranger(number=number, name=name, taken=row is not None and not names_agree(name, row.name))
        as_written = row is not None and row.active and not stranger.taken
        holder = by_id.get(earlier.student_id or 0) if earlier else None
        if as_written and not (same_file and holder and holder != row):
            continue
        if earlier and names_agree(name, earlier.name):
            is_free = holder and holder.active and (holder == row or holder.number not in in_file)
            match = Person.of(holder) if holder and is_free else None
            strangers.append(
                replace(stranger, match=match, sure=bool(match), usual=Fate.MATCH if match else Fate.LEAVE_OUT)
            )
        elif row is None:
            strangers.append(_by_likeness(stranger, unclaimed))
        else:
            was_imported = holder == row and earlier is not None and earlier.name == row.name
            strangers.append(_by_number(stranger, row, unclaimed, was_imported=was_imported))
    # Two of the file's students cannot be one on the roster.
    claims = Counter(stranger.match for stranger in strangers)
    settled = [
        one if claims[one.match] == 1 else replace(one, match=None, sure=False, usual=one.usual and Fate.LEAVE_OUT)
        for one in strangers
    ]
    return sorted(settled, key=lambda stranger: not stranger.doubtful)


def roster_numbers(strangers: Iterable[Stranger], choices: Choices) -> dict[str, str | None]:
    """Each stranger's number on the roster, or None if they are left out."""
    return {stranger.number: stranger.roster_number(choices) for stranger in strangers}


def _by_number(
    stranger: Stranger, row: Student, unclaimed: Mapping[str, list[Person]], *, was_imported: bool
) -> Stranger:
    """The number is on the roster, but removed or under another name. `was_imported` under the roster's name."""
    prefixed = [one for one in unclaimed.get(name_key(stranger.name), ()) if one.number.endswith(stranger.number)]
    if len(prefixed) == 1:
        return replace(stranger, match=prefixed[0], sure=True)
    if not row.active:
        return replace(stranger, usual=Fate.LEAVE_OUT)
    misspelt = names_alike(stranger.name, row.name)
    # An account's name came from the teacher's roster, which is surer than what a student typed.
    corrected = misspelt and was_imported and row.user_id is None
    return replace(stranger, match=Person.of(row), sure=misspelt, usual=Fate.RENAME if corrected else None)


def _by_likeness(stranger: Stranger, unclaimed: Mapping[str, list[Person]]) -> Stranger:
    number, name = stranger.number, stranger.name
    by_number = [person for person in unclaimed.get(_digits(number), ()) if names_agree(name, person.name)]
    if len(by_number) == 1:
        return replace(stranger, match=by_number[0], sure=True)
    if len(by_name := unclaimed.get(name_key(name), [])) == 1:
        # Under a different number, a namesake is as likely as a slip of the finger.
        return replace(stranger, match=by_name[0], sure=number == name or by_name[0].number.endswith(f"-{number}"))
    return stranger


def _digits(number: str) -> str:
    """Spreadsheets drop leading zeros, and students ignore letter case."""
    return number.lstrip("0").casefold()
