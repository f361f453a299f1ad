"""Putting scanned pages together into students' papers. Whatever is uncertain is left out, and named as a doubt."""

import base64
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby, pairwise, product, zip_longest

from django.utils.translation import gettext as _

from grading_site.sheets.layout import Layout
from grading_site.sheets.values import PageReading, Problem, Reason, Transcript

SAME_INK = 0.6
"""The share of inked squares that two scans of one page have in common, at the least."""
_UNKNOWN = (Problem.UNRECOGNISED, Problem.DAMAGED)


class DoubtKind(StrEnum):
    UNRECOGNISED = "unrecognised"
    FOREIGN = "foreign"
    DAMAGED = "damaged"
    BLANK = "blank"
    NO_NUMBER = "no_number"
    UNKNOWN_NUMBER = "unknown_number"
    DOUBLED_NUMBER = "doubled_number"
    UNCERTAIN_BACK = "uncertain_back"
    MISSING_PAGE = "missing_page"
    STRAY_INK = "stray_ink"
    REPEATED = "repeated"

    @property
    def needs_person(self) -> bool:
        return self not in (self.BLANK, self.REPEATED)

    @property
    def label(self) -> str:
        labels: dict[str, str] = {
            self.NO_NUMBER: _("The student number could not be read"),
            self.UNKNOWN_NUMBER: _("No student has this number"),
            self.DOUBLED_NUMBER: _("Different sheets have the same number"),
            self.UNCERTAIN_BACK: _("It is not certain which sheet this is the back of"),
            self.MISSING_PAGE: _("A page is missing"),
            self.STRAY_INK: _("There is writing on a page that has no questions"),
            self.REPEATED: _("The page was scanned twice, and the first scan is used"),
        }
        return labels.get(self) or Problem(self).label


@dataclass(frozen=True)
class Scan:
    """One scanned page. Those of one `file` are given in its order. `student` and `ignored` are decisions.

    A page that has its `student` stays in that paper, whatever comes later.
    """

    id: int
    file: int | str
    reading: PageReading
    student: str | None = None
    ignored: bool = False


@dataclass(frozen=True)
class Doubt:
    """`student` is the one concerned, or the likeliest. `sheets` has the scans of each piece of paper, front first.

    `pages` are the missing ones.
    """

    kind: DoubtKind
    sheets: tuple[tuple[int, ...], ...]
    student: str = ""
    pages: tuple[int, ...] = ()

    @property
    def scans(self) -> tuple[int, ...]:
        return tuple(scan for sheet in self.sheets for scan in sheet)


@dataclass(frozen=True, kw_only=True)
class StudentPaper:
    """`pages` gives each page's scan. A `blank` paper has no answer and no decision: its student was absent."""

    student: str
    code: str
    pages: dict[int, int]
    missing: tuple[int, ...]
    blank: bool


@dataclass(frozen=True)
class Assembly:
    papers: tuple[StudentPaper, ...]
    doubts: tuple[Doubt, ...]


@dataclass(frozen=True)
class SheetAnswer:
    question: int
    text: str
    reasons: tuple[Reason, ...] = ()


Sheet = list[Scan]
"""The sides of one piece of paper, front first."""


def assemble(scans: Sequence[Scan], layouts: Sequence[Layout], roster: Collection[str] | None = None) -> Assembly:
    """Every scan that is not ignored ends in a paper or in a doubt. With no `roster`, any whole number is taken."""
    by_code = {layout.code: layout for layout in layouts}
    doubts = [_doubt(DoubtKind(s.reading.problem), [[s]]) for s in scans if s.reading.problem and not s.ignored]
    numbers = _Numbers(roster, scans, layouts)
    owned: dict[str, list[Sheet]] = defaultdict(list)
    for sheet, likely_front in _sheets(scans, by_code):
        first = sheet[0]
        if student := numbers.student(first):
            owned[student].append(sheet)
        elif _is_back(first, by_code) and not first.reading.is_unanswered:
            doubts.append(_doubt(DoubtKind.UNCERTAIN_BACK, [sheet], numbers.student(likely_front or first)))
        elif not first.reading.number and all(scan.reading.is_unanswered for scan in sheet):
            doubts.append(_doubt(DoubtKind.BLANK, [sheet]))
        else:
            is_unknown = roster is not None and first.reading.number.isdigit()
            kind = DoubtKind.UNKNOWN_NUMBER if is_unknown else DoubtKind.NO_NUMBER
            doubts.append(_doubt(kind, [sheet], numbers.nearest(first.reading.number)))
    papers = []
    for student, sheets in sorted(owned.items()):
        if not (kept := _without_doubles(student, sheets, doubts)):
            continue
        layout, pages = by_code[kept[0].reading.code], {scan.reading.page: scan.id for scan in kept}
        missing = tuple(page.number for page in layout.pages if page.number not in pages and page.questions)
        if missing:
            doubts.append(_doubt(DoubtKind.MISSING_PAGE, [[scan] for scan in kept], student, missing))
        doubts += [_doubt(DoubtKind.STRAY_INK, [[scan]], student) for scan in kept if scan.reading.stray]
        blank = not missing and all(scan.reading.is_unanswered and not scan.student for scan in kept)
        papers.append(StudentPaper(student=student, code=layout.code, pages=pages, missing=missing, blank=blank))
    return Assembly(tuple(papers), tuple(doubts))


def answers_of(
    layout: Layout, readings: Mapping[int, PageReading], transcripts: Mapping[int, Sequence[Transcript]]
) -> list[SheetAnswer]:
    """One student's answer to every question. Both mappings are by page, with a transcript for each writing."""
    texts, reasons = defaultdict(list), defaultdict[int, list[Reason]](list)
    for page in layout.pages:
        if page.number not in readings:
            for area in page.areas:
                texts[area.question].append("")
            for question in page.questions:
                reasons[question].append(Reason.MISSING_PAGE)
            continue
        for choice in readings[page.number].choices:
            texts[choice.question].append(choice.text)
            reasons[choice.question] += [choice.doubt] if choice.doubt else []
        for writing, transcript in zip(readings[page.number].writings, transcripts.get(page.number, ()), strict=True):
            texts[writing.question].append(transcript.text)
            reasons[writing.question] += transcript.reasons
    return [
        SheetAnswer(question, "\n".join(texts[question]) if any(texts[question]) else "", tuple(dict.fromkeys(why)))
        for question, why in sorted(reasons.items())
    ]


def _doubt(kind: DoubtKind, sheets: Sequence[Sheet], student: str = "", pages: tuple[int, ...] = ()) -> Doubt:
    return Doubt(kind, tuple(tuple(scan.id for scan in sheet) for sheet in sheets), student, pages)


class _Numbers:
    """Whose a bubbled number is. Letters cannot be bubbled, and a grid that is too short takes the last digits."""

    def __init__(self, roster: Collection[str] | None, scans: Sequence[Scan], layouts: Sequence[Layout]) -> None:
        if roster is None:
            # A number that is shorter than most has lost a digit.
            read = [scan.reading.number for scan in scans if scan.reading.number.isdigit()]
            lengths = Counter(map(len, read))
            usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
            roster = {number for number in read if len(number) >= usual}
        students = defaultdict(set)
        for student, width in product(roster, {layout.digits for layout in layouts}):
            if digits := "".join(filter(str.isdigit, student))[-width:]:
                students[digits].add(student)
                students[digits.zfill(width)].add(student)
        self._students = {number: found.pop() for number, found in students.items() if len(found) == 1}
        self._corrected = [
            scan
            for scan in scans
            if scan.student and not scan.reading.problem and scan.student != self._students.get(scan.reading.number)
        ]

    def student(self, scan: Scan) -> str:
        """A second scan of a page follows the first to where a person sent it."""
        reading = scan.reading
        earlier = (
            other.student
            for other in self._corrected
            if other.reading.page == reading.page
            and not _differences(other.reading.number, reading.number)
            and _ink(reading)
            and _is_repeat(other.reading, reading)
        )
        return scan.student or next(earlier, None) or self._students.get(reading.number, "")

    def nearest(self, number: str) -> str:
        """The only student whose number fits the places that were read or, if all were, all but one of them."""
        near = {student for known, student in self._students.items() if _differences(known, number) <= number.isdigit()}
        return near.pop() if len(near) == 1 else ""


def _differences(first: str, second: str) -> int:
    """In how many places two numbers surely differ."""
    return sum(a != b and "?" not in (a, b) for a, b in zip_longest(first, second))


def _is_back(scan: Scan, layouts: Mapping[str, Layout]) -> bool:
    return not scan.reading.problem and layouts[scan.reading.code].two_sided and scan.reading.page % 2 == 0


def _sheets(scans: Sequence[Scan], layouts: Mapping[str, Layout]) -> Iterator[tuple[Sheet, Scan | None]]:
    """Each piece of paper. A back whose front is uncertain comes alone, with the front that lay before it, if any."""
    for _file, members in groupby(scans, lambda scan: scan.file):
        pile = list(members)
        backs = _backs(pile, layouts)
        paired = set(backs.values())
        for at, scan in enumerate(pile):
            if at in paired or scan.reading.problem:
                continue
            sides = [scan, pile[backs[at]]] if at in backs else [scan]
            likely_front = pile[at - 1] if at and _are_sides(pile[at - 1], scan, layouts) else None
            # Ignoring a front ignores its back. A back that a person gave to another student goes there alone.
            if len(sides) == 2 and sides[1].student and (scan.ignored or sides[1].student != scan.student):
                yield from (([side], None) for side in sides if not side.ignored)
            elif not scan.ignored:
                yield [side for side in sides if not side.ignored], likely_front


def _are_sides(front: Scan, back: Scan, layouts: Mapping[str, Layout]) -> bool:
    wanted = back.reading.code, back.reading.page - 1
    return _is_back(back, layouts) and (front.reading.code, front.reading.page) == wanted


def _backs(pile: Sequence[Scan], layouts: Mapping[str, Layout]) -> dict[int, int]:
    """The place of each front's back. A back has no number, so only the order of the file can tell."""

    def follows(back: int, front: int) -> bool:
        return 0 <= min(back, front) <= max(back, front) < len(pile) and _are_sides(pile[front], pile[back], layouts)

    # A two-sided scan gives each sheet as two neighbours, whichever way up it lay.
    pairs = [(at + 1, at) if follows(at, at + 1) else (at, at + 1) for at in range(0, len(pile) - 1, 2)]
    if len(pile) % 2 == 0 and all(
        follows(back, front) or pile[front].reading.problem or pile[back].reading.problem for front, back in pairs
    ):
        return {front: back for front, back in pairs if follows(back, front)}
    # Otherwise sides were lost or added. Only a file that plainly runs front, back, front, back can be trusted.
    backs = [at for at, scan in enumerate(pile) if _is_back(scan, layouts)]
    if sum(not follows(at, at - 1) for at in backs) > len(backs) / 10:
        return {}
    # A run of alternating sides pairs off in only one way if it begins with a front and ends with a back,
    # unless an unrecognised page before it is that front's back.
    starts = [at for at in range(len(pile)) if not (follows(at, at - 1) or follows(at - 1, at))]
    unknown = {at for at, scan in enumerate(pile) if scan.reading.problem in _UNKNOWN and not scan.ignored}
    return {
        front: front + 1
        for start, end in pairwise([*starts, len(pile)])
        if follows(start + 1, start) and (end - start) % 2 == 0 and start - 1 not in unknown
        for front in range(start, end, 2)
    }


def _without_doubles(student: str, sheets: list[Sheet], doubts: list[Doubt]) -> list[Scan]:
    """The student's scans, one for each page. Of two that differ, a person must say which is this student's."""
    scans = sorted((scan for sheet in sheets for scan in sheet), key=lambda scan: not scan.student)
    firsts = {scan.reading.page: scan for scan in reversed(scans)}
    # Pages of two versions of the sheet do not make one paper.
    mixed = len({scan.reading.code for scan in scans}) > 1
    others = [scan for scan in scans if scan is not firsts[scan.reading.page]]
    pages = {scan.reading.page for scan in others if not _is_repeat(firsts[scan.reading.page].reading, scan.reading)}
    disputed = [sheet for sheet in sheets if mixed or any(scan.reading.page in pages for scan in sheet)]
    doubts += [_doubt(DoubtKind.DOUBLED_NUMBER, disputed, student)] if disputed else []
    held = {scan.id for sheet in disputed for scan in sheet}
    kept: dict[int, Scan] = {}
    for scan in scans:
        if scan.id not in held and scan.reading.page in kept:
            doubts.append(_doubt(DoubtKind.REPEATED, [[scan]], student))
        elif scan.id not in held or (scan.student and scan.reading.code == scans[0].reading.code):
            kept.setdefault(scan.reading.page, scan)
    return [kept[page] for page in sorted(kept)]


def _is_repeat(first: PageReading, second: PageReading) -> bool:
    """Whether they are scans of the same side: the sure choices agree, and the ink lies in the same places."""
    choices = zip(first.choices, second.choices, strict=True)
    if first.code != second.code or any(a.text != b.text and not (a.doubt or b.doubt) for a, b in choices):
        return False
    a, b = _ink(first), _ink(second)
    return (a & b).bit_count() >= SAME_INK * (a | b).bit_count()


def _ink(reading: PageReading) -> int:
    return int.from_bytes(zlib.decompress(base64.b64decode(reading.signature)))
