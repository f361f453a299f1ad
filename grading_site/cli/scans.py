"""The answers on scanned sheets, for `caifen inspect scans` and `caifen grade`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from django.utils.translation import gettext as _
from tqdm import tqdm

from grading_site.cli.sheet import layout_for
from grading_site.files.values import BadFile, Paper
from grading_site.sheets.assembly import DoubtKind, Scan, answers_of, assemble
from grading_site.sheets.layout import MAX_DIGITS, SIZES, Layout
from grading_site.sheets.sources import Pile, count_pages
from grading_site.sheets.values import PageReading, Problem, Reason, Transcript

SUFFIXES = {".pdf", ".zip", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp"}
_WITHOUT_STUDENT = {DoubtKind.NO_NUMBER, DoubtKind.DOUBLED_NUMBER, DoubtKind.UNCERTAIN_BACK}


@dataclass(frozen=True)
class ScannedAnswer:
    """`student` is None if the sheet's owner is in doubt. `source` is where to find the page."""

    student: str | None
    question: int
    text: str
    reasons: tuple[Reason | DoubtKind, ...]
    source: str


@dataclass(frozen=True)
class _Page:
    scan: Scan
    source: str
    transcripts: list[Transcript]


def read_scans(files: Sequence[Path], paper: Paper, digits: int | None = None) -> tuple[list[ScannedAnswer], list[str]]:
    """The answers, and a warning for each doubt about a page."""
    layouts = {layout.code: layout for layout in _possible_layouts(paper, digits)}
    pages = list(_read_pages(files, list(layouts.values())))
    if all(page.scan.reading.problem for page in pages):
        message = _(
            "No page is an answer sheet of this paper. Give the paper as it was when the sheet was printed: "
            "only its keys may have changed."
        )
        raise BadFile(" ".join([message, *{f"({each.label})" for p in pages if (each := p.scan.reading.problem)}]))
    used = [layouts[code] for code in {page.scan.reading.code for page in pages} if code]
    assembly, answers, warnings = assemble([page.scan for page in pages], used), [], []

    def add_answers(student: str | None, scans: Sequence[int], *doubts: DoubtKind) -> None:
        own = {pages[scan].scan.reading.page: pages[scan] for scan in scans}
        layout = layouts[pages[scans[0]].scan.reading.code]
        sources = {question: page.source for at, page in own.items() for question in layout.pages[at - 1].questions}
        readings = {at: page.scan.reading for at, page in own.items()}
        for one in answers_of(layout, readings, {at: page.transcripts for at, page in own.items()}):
            if student or one.question in sources:
                reasons: tuple[Reason | DoubtKind, ...] = (*doubts, *one.reasons)
                answers.append(ScannedAnswer(student, one.question, one.text, reasons, sources.get(one.question, "")))

    for found in assembly.papers:
        if found.blank:
            warnings.append(_("%(student)s answered nothing, and is taken as absent.") % {"student": found.student})
        else:
            add_answers(found.student, list(found.pages.values()))
    for doubt in assembly.doubts:
        for sheet in doubt.sheets if doubt.kind in _WITHOUT_STUDENT else ():
            add_answers(None, sheet, doubt.kind)
        if doubt.kind is DoubtKind.MISSING_PAGE:
            warnings.append(f"{doubt.student}: {doubt.kind.label} ({', '.join(map(str, doubt.pages))})")
        elif doubt.kind is not DoubtKind.BLANK:
            where = "; ".join(pages[scan].source for scan in doubt.scans)
            warnings.append(f"{where}: {doubt.kind.label}" + f" ({doubt.student})" * bool(doubt.student))
    if empty := sum(len(doubt.scans) for doubt in assembly.doubts if doubt.kind is DoubtKind.BLANK):
        warnings.append(_("Pages with nothing written on them: %(count)d") % {"count": empty})
    return answers, warnings


def _possible_layouts(paper: Paper, digits: int | None) -> Iterator[Layout]:
    """Every sheet that `caifen sheet` can make of it. The corner marks tell which was printed."""
    for options in product([digits] if digits else range(1, MAX_DIGITS + 1), SIZES, (False, True)):
        with suppress(BadFile):
            yield layout_for(paper, *options)


def _read_pages(files: Sequence[Path], layouts: Sequence[Layout]) -> Iterator[_Page]:
    counts = [_count(file) for file in files]
    from grading_site.sheets.handwriting import read_writing
    from grading_site.sheets.reading import read_page

    with tqdm(total=sum(counts), unit="", leave=False, disable=None) as bar:
        for at, file in enumerate(files):
            with Pile(file) as pile:
                for index in range(len(pile)):
                    try:
                        reading, jpeg = read_page(pile.picture(index), layouts)
                    except BadFile:
                        reading, jpeg = PageReading(problem=Problem.DAMAGED), b""
                    # Single pictures make one pile, in which a back follows its front.
                    scan = Scan(sum(counts[:at]) + index, at if len(pile) > 1 else "pictures", reading)
                    transcripts = [read_writing(jpeg, writing) for writing in reading.writings]
                    yield _Page(scan, f"{file.name}, {pile.name(index)}", transcripts)
                    bar.update()


def _count(file: Path) -> int:
    try:
        return count_pages(file)
    except BadFile as refusal:
        raise BadFile(f"{file.name}: {refusal}") from refusal
