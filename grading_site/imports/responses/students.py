"""Who on the roster each student in a file is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

from grading_site.accounts.codes import as_typed
from grading_site.imports.responses.values import Choices, Fate, Person, Stranger

# Two characters of three.
ALIKE_NAMES = 0.6


def find_strangers(in_file: Mapping[str, str], roster: Mapping[str, str]) -> list[Stranger]:
    """Both map numbers to names. Strangers who may be someone on the roster come first."""
    unclaimed: dict[str, list[Person]] = defaultdict(list)
    for number, name in roster.items():
        if number not in in_file:
            for likeness in {_digits(number), _letters(name)} - {""}:
                unclaimed[likeness].append(Person(number=number, name=name))
    strangers = [
        _stranger(number, name, roster, unclaimed)
        for number, name in in_file.items()
        if number not in roster or not _names_agree(name, roster[number])
    ]
    claims = Counter(stranger.match for stranger in strangers)
    settled = [one if claims[one.match] == 1 else Stranger(number=one.number, name=one.name) for one in strangers]
    return sorted(settled, key=lambda stranger: stranger.match is None)


def roster_numbers(strangers: Iterable[Stranger], choices: Choices) -> dict[str, str | None]:
    """Each stranger's number on the roster, or None if they are left out."""
    numbers: dict[str, str | None] = {}
    for stranger in strangers:
        fate = stranger.fate(choices)
        student = stranger.match if stranger.match and fate is Fate.MATCH else stranger
        numbers[stranger.number] = None if fate is Fate.LEAVE_OUT else student.number
    return numbers


def _stranger(number: str, name: str, roster: Mapping[str, str], unclaimed: Mapping[str, list[Person]]) -> Stranger:
    if number in roster:
        # A misspelling, or else another class that also counts from 01.
        misspelt = SequenceMatcher(None, _letters(name), _letters(roster[number])).ratio() >= ALIKE_NAMES
        return Stranger(number=number, name=name, match=Person(number=number, name=roster[number]), sure=misspelt)
    by_number = [person for person in unclaimed.get(_digits(number), ()) if _names_agree(name, person.name)]
    if len(by_number) == 1:
        return Stranger(number=number, name=name, match=by_number[0], sure=True)
    if len(by_name := unclaimed.get(_letters(name), [])) == 1:
        # Under a different number, a namesake is as likely as a slip of the finger.
        return Stranger(number=number, name=name, match=by_name[0], sure=number == name)
    return Stranger(number=number, name=name)


def _digits(number: str) -> str:
    """Spreadsheets drop leading zeros, and students ignore letter case."""
    return number.lstrip("0").casefold()


def _letters(name: str) -> str:
    return "".join(as_typed(name).split()).casefold()


def _names_agree(one: str, other: str) -> bool:
    return not one or not other or one == other or _letters(one) == _letters(other)
