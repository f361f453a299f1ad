"""What a paper's preview shows: its doubts, its questions, and the original's lines beside them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import get_language, pgettext_lazy
from django.utils.translation import gettext as _

from grading_site.exams.models import Question
from grading_site.exams.structure import Block, SectionContents
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.files.specs import to_spec
from grading_site.files.values import SURE, PaperQuestion, Piece, Role
from grading_site.imports.models import Upload
from grading_site.imports.paper_edits import FRONT, paper_preview
from grading_site.imports.paper_preview import PaperPreview, PreviewEntry
from grading_site.imports.paper_repairs import Repair, corrected_lines
from grading_site.llm.connection import current_endpoint
from grading_site.outline import full_labels

_TYPE_NAMES = dict(Question.Type.choices)
# In the order of their keys, from 1.
_ROLE_NAMES = {
    Role.STEM: pgettext_lazy("role of a line", "Stem"),
    Role.OPTION: pgettext_lazy("role of a line", "Option"),
    Role.ANSWER: pgettext_lazy("role of a line", "Answer"),
    Role.EXPLANATION: pgettext_lazy("role of a line", "Explanation"),
    Role.MATERIAL: pgettext_lazy("role of a line", "Material"),
    Role.HEADING: pgettext_lazy("role of a line", "Heading"),
    Role.INSTRUCTION: pgettext_lazy("role of a line", "Instruction"),
    Role.FURNITURE: pgettext_lazy("role of a line", "Ignore"),
}


@dataclass
class Row:
    """A question's card. `errors` are why the last confirmation refused it, besides its faults."""

    position: int
    entry: PreviewEntry
    label: str
    errors: list[str]

    @property
    def body(self) -> str:
        return _body(self.entry.question, get_language())

    @property
    def type_name(self) -> str:
        return str(_TYPE_NAMES[self.entry.question.type])

    @property
    def is_unsure(self) -> bool:
        return self.entry.question.confidence < SURE

    @property
    def percent_sure(self) -> int:
        """Rounded down, and never certain."""
        return min(int(self.entry.question.confidence * 100), 99)

    @property
    def start(self) -> str:
        return ".".join(map(str, self.entry.question.start or ()))


# A repair changes a few questions, and the page draws them all again.
@lru_cache(maxsize=MAX_QUESTIONS)
def _body(question: PaperQuestion, _language: str) -> str:
    return render_to_string(
        "imports/question_body.html", {"spec": to_spec(question), "explanation": question.explanation}
    )


def summary_context(paper: PaperPreview, refused: dict[int, list[str]] | None = None) -> dict[str, Any]:
    """Each fault or doubt is said once, with the questions that have it."""
    labels = full_labels([entry.question for entry in paper.questions])
    rows = [
        Row(at, entry, label, [said for said in (refused or {}).get(at, ()) if said not in map(str, entry.faults)])
        for at, (entry, label) in enumerate(zip(paper.questions, labels, strict=True), 1)
    ]
    faults: dict[object, list[Row]] = defaultdict(list)
    doubts: dict[str, list[Row]] = defaultdict(list)
    kept = [row for row in rows if not row.entry.left_out]
    for row in kept:
        for fault in (*row.entry.faults, *row.errors):
            faults[fault].append(row)
        for doubt in row.entry.doubts:
            doubts[doubt].append(row)
    if unsure := sorted((row for row in kept if row.is_unsure), key=lambda row: row.entry.question.confidence):
        doubts = {_("These may have been misread, the least sure first."): unsure, **doubts}
    return {
        "paper": paper,
        "front": FRONT,
        "rows": rows,
        "faults": list(faults.items()),
        "doubts": list(doubts.items()),
        "file_doubts": [(doubt, paper.doubt_lines.get(doubt)) for doubt in paper.doubts],
    }


def page_context(upload: Upload, refused: dict[int, list[str]] | None = None) -> dict[str, Any]:
    paper = paper_preview(upload)
    summary = summary_context(paper, refused)
    return summary | {
        "sections": list(_sections(summary["rows"])),
        "lines": list(_lines(paper, summary["rows"])),
        "roles": _ROLE_NAMES.items(),
        "last_repair": _last_repair(paper),
        "unpointed": sum(not entry.points_given for entry in paper.questions),
        "suggested": [(kind, _TYPE_NAMES[kind], points) for kind, points in paper.suggested_points.items()],
        "endpoint": current_endpoint(),
    }


def _last_repair(paper: PaperPreview) -> Repair:
    return paper.repairs[-1] if paper.repairs else Repair(corrections=[])


def _sections(rows: list[Row]) -> Iterator[tuple[SectionContents, list[list[Row]]]]:
    """Each section, with a list of rows for each material and for each question that has none."""
    for section, grouped in groupby(rows, lambda row: row.entry.question.section):
        members = list(grouped)
        questions: list[Any] = [row.entry.question for row in members]
        contents = SectionContents(section, [Block(None, questions)])
        blocks = groupby(members, lambda row: row.entry.question.material or row.position)
        yield contents, [list(block) for _material, block in blocks]


def _lines(paper: PaperPreview, rows: list[Row]) -> Iterator[dict[str, Any]]:
    names = {role: str(name) for role, name in _ROLE_NAMES.items()}
    last, corrected = _last_repair(paper), corrected_lines(paper.repairs)
    similar, changed = {each.line for each in last.similar}, set(last.also_changed)
    doubtful = set(paper.doubt_lines.values())
    first_answer = next((line for line in paper.lines if line.in_answers), None)

    def reading(pieces: Sequence[Piece]) -> str:
        """The roles, after the number of any question that starts here or has its key here."""
        named = [
            rows[one.question - 1].label for one in pieces if one.question and (one.starts or one.role is Role.ANSWER)
        ]
        numbers = "–".join(dict.fromkeys(named[:1] + named[-1:]))
        return f"{numbers} {'+'.join(dict.fromkeys(names[one.role] for one in pieces))}".strip()

    for line in paper.lines:
        pieces = line.pieces
        role = max(Role, key=lambda role: sum(len(piece.text) + 1 for piece in pieces if piece.role is role))
        states = {
            "starts": any(piece.starts for piece in pieces),
            "corrected": line.number in corrected,
            "similar": line.number in similar,
            "changed": line.number in changed,
            "doubtful": line.number in doubtful,
        }
        yield {
            "number": str(line.number),
            "html": line.html,
            "classes": " ".join(f"is-{name}" for name in (role, *filter(states.get, states))),
            "reading": reading(pieces),
            "questions": " ".join(dict.fromkeys(str(piece.question) for piece in pieces if piece.question)),
            "pieces": [(piece, reading([piece])) for piece in pieces] if len(pieces) > 1 else (),
            "opens_answers": line is first_answer,
        }
