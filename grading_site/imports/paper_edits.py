"""What the teacher has changed in a previewed paper. It is kept apart from the reading, to survive the next."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.utils.translation import gettext as _

from grading_site.files.papers.table_structure import label_of
from grading_site.files.specs import DEFAULT_POINTS, from_spec, to_spec
from grading_site.files.values import PaperQuestion, Section
from grading_site.imports import uploads
from grading_site.imports.models import Upload, UploadData
from grading_site.imports.paper_faults import Fault, FaultKind, front_faults, question_faults
from grading_site.imports.paper_preview import PaperPreview, PreviewEntry, as_read
from termsim_engine.scoring.rubric import Question

T = TypeVar("T")
# The position of the paper's instructions, which come before question 1.
FRONT = 0
# What the editor changes in a question, and the name of its formatted form, if it has one.
_EDITABLE = {"prompt": "prompt", "options": "options", "reference": "standard_answers"} | dict.fromkeys(
    ("type", "explanation", "label"), ""
)


@dataclass(frozen=True)
class Edit:
    """A question as it was `read` when the teacher edited it, and as they left it."""

    read: PaperQuestion
    written: PaperQuestion

    def over(self, now: PaperQuestion) -> tuple[PaperQuestion, bool]:
        """Each field as written, unless only the reading has changed it. Also whether both have changed any."""
        merged, clashes = self.written, False
        for name, formatted in _EDITABLE.items():
            if _field(now, name) in (_field(self.read, name), _field(merged, name)):
                continue
            if _field(merged, name) != _field(self._unedited, name):
                clashes = True
                continue
            html = replace(merged.html, **{formatted: getattr(now.html, formatted)}) if formatted else merged.html
            merged = replace(merged, html=html, **{name: getattr(now, name)})
        return replace(now, html=merged.html, exact=merged.exact, **{n: getattr(merged, n) for n in _EDITABLE}), clashes

    @property
    def _unedited(self) -> PaperQuestion:
        """As the editor would have left it untouched."""
        return from_spec(to_spec(self.read), explanation=self.read.explanation, label=self.read.label)


def _field(question: PaperQuestion, name: str) -> tuple[object, object]:
    return getattr(question, name), getattr(question.html, _EDITABLE[name], None)


@dataclass(frozen=True)
class SharedEdit(Generic[T]):
    """An edit of a section or a material, with the identities of its `questions` and of the one `before` them."""

    read: T
    written: T
    questions: list[str]
    before: str


class _Shared(Generic[T]):
    """A reading's sections or materials, which `held` gives by question, each with the edit that applies to it."""

    def __init__(self, held: dict[str, T], edits: list[SharedEdit[T]]) -> None:
        self._held, self._edits = held, edits

    def edit_of(self, value: T) -> SharedEdit[T] | None:
        return self._applied.get(value)

    def put(self, name: str, written: T) -> None:
        read, names = self._held[name], list(self._held)
        questions = [each for each in names if self._held[each] == read]
        self.drop(read)
        self._edits.append(SharedEdit(read, written, questions, ["", *names][names.index(questions[0])]))

    def drop(self, value: T) -> None:
        self._edits[:] = [edit for edit in self._edits if self._target(edit) != value]
        vars(self).pop("_applied", None)

    @cached_property
    def _applied(self) -> dict[T | None, SharedEdit[T]]:
        return {target: edit for edit in self._edits if (target := self._target(edit))}

    def _target(self, edit: SharedEdit[T]) -> T | None:
        """If its text is now read differently, what its questions have instead, unless they joined those before."""
        if edit.read in self._held.values():
            return edit.read
        now = map(self._held.get, edit.questions)
        return next((value for value in now if value and value != self._held.get(edit.before)), None)


@dataclass
class Edits:
    """Questions go by their identities."""

    title: str | None = None
    instructions: str | None = None
    questions: dict[str, Edit] = field(default_factory=dict)
    points: dict[str, Decimal | None] = field(default_factory=dict)
    points_by_type: dict[str, Decimal | None] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    sections: list[SharedEdit[Section | None]] = field(default_factory=list)
    materials: list[SharedEdit[str]] = field(default_factory=list)
    accepted: set[tuple[str, Fault]] = field(default_factory=set)


class EditedPaper:
    """An upload's reading with its edits. Questions are named by position, from 1."""

    def __init__(self, upload: Upload) -> None:
        self.read = as_read(upload)
        self.edits = uploads.find(upload, UploadData.Role.CHOICES, Edits) or Edits()
        self._names = ["", *self.read.identities]
        self._is_new_exam = upload.exam_id is None
        read = dict(zip(self._names[1:], (entry.question for entry in self.read.questions), strict=True))
        self._sections = _Shared({name: one.section for name, one in read.items()}, self.edits.sections)
        self._materials = _Shared({name: one.material for name, one in read.items()}, self.edits.materials)

    @property
    def positions(self) -> range:
        return range(1, len(self._names))

    def preview(self) -> PaperPreview:
        read, edits = self.read, self.edits
        return replace(
            read,
            title=read.title if edits.title is None else edits.title,
            instructions=self._instructions,
            faults=self._unaccepted(FRONT, front_faults(self._instructions if self._is_new_exam else "")),
            questions=tuple(map(self.entry, self.positions)),
        )

    def entry(self, position: int) -> PreviewEntry:
        entry, name, edits = self.read.questions[position - 1], self._names[position], self.edits
        question, doubts = entry.question, entry.doubts
        if edit := edits.questions.get(name):
            question, clashes = edit.over(question)
            if clashes:
                doubts = (_("It was read differently after you edited it. Your edits were kept."),)
            elif question.reference and edit.read == entry.question:
                # The teacher has seen to it.
                question, doubts = replace(question, confidence=1), ()
        section, material = self._sections.edit_of(question.section), self._materials.edit_of(question.material)
        if overruled := self._overruled(position):
            doubts += (_("Its section or material was read differently after you edited it. Your edits were kept."),)
        usual = edits.points_by_type.get(question.type, DEFAULT_POINTS[question.type])
        question = replace(
            question,
            max_score=edits.points.get(name, question.max_score if entry.points_given else usual),
            section=section.written if section else question.section,
            material=material.written if material else question.material,
        )
        # A fault is said once, and not at all once it is accepted.
        said = set(map(str, faults := list(question_faults(question))))
        return replace(
            entry,
            question=question,
            points_given=entry.points_given or name in edits.points,
            doubts=tuple(doubt for doubt in doubts if doubt not in said),
            faults=self._unaccepted(position, faults),
            left_out=name in edits.left_out,
            edited=bool(edit or overruled),
        )

    def faults(self, position: int, question: PaperQuestion) -> tuple[Fault, ...]:
        """Those that `question` would have in this position."""
        return self._unaccepted(position, question_faults(question))

    def set_front(self, *, title: str | None, instructions: str | None) -> None:
        """Until one is changed, it follows the reading."""
        if title is not None:
            self.edits.title = None if title == self.read.title else title
        if instructions is not None:
            instructions = instructions.replace("\r\n", "\n")
            self.edits.instructions = None if instructions == self.read.instructions else instructions

    def set_points(self, typed: Mapping[int, Decimal | None], by_type: Mapping[str, Decimal | None]) -> None:
        """Points that are neither as they were nor their type's become the question's own."""
        entries = {position: self.entry(position) for position in typed}
        self.edits.points_by_type |= by_type
        for position, entry in entries.items():
            old = entry.question.max_score
            usual = old if entry.points_given else by_type.get(entry.question.type, old)
            if typed[position] not in (old, usual):
                self.edits.points[self._names[position]] = typed[position]

    def leave_out(self, positions: Collection[int]) -> None:
        """These, and no others of this reading."""
        self.edits.left_out = self.edits.left_out - set(self._names) | {self._names[each] for each in positions}

    def set_question(self, position: int, spec: Question, *, explanation: str, label: str) -> None:
        name, old = self._names[position], self.entry(position).question
        if label != old.label:
            label = label_of(label, "", self.entry(position - 1).question.label if position > 1 else "")
        written = from_spec(spec, explanation=explanation, label=label)
        self.edits.questions[name] = Edit(self.read.questions[position - 1].question, written)
        if (spec.max_score, spec.type) != (old.max_score, old.type):
            self.edits.points[name] = spec.max_score

    def drop_edits(self, positions: Collection[int]) -> None:
        for position in set(positions) & set(self.positions):
            self.edits.questions.pop(self._names[position], None)
            for shared, value in self._overruled(position):
                shared.drop(value)

    def set_section(self, position: int, section: Section) -> None:
        self._sections.put(self._names[position], section)

    def set_material(self, position: int, html: str) -> None:
        self._materials.put(self._names[position], html)

    def accept(self, kind: FaultKind, positions: Collection[int]) -> None:
        """Let these faults through as they are now. Other words that look like a key are another fault."""
        preview = self.preview()
        for position, faults in enumerate([preview.faults, *(entry.faults for entry in preview.questions)]):
            if position in positions:
                self.edits.accepted |= {(self._names[position], fault) for fault in faults if fault.kind is kind}

    def _overruled(self, position: int) -> list[tuple[_Shared[Any], object]]:
        """Its section and material, if an edit that was made to an earlier reading of them hides this one."""
        question = self.read.questions[position - 1].question
        both: list[tuple[_Shared[Any], object]] = [
            (self._sections, question.section),
            (self._materials, question.material),
        ]
        return [(one, now) for one, now in both if (edit := one.edit_of(now)) and now not in (edit.read, edit.written)]

    @property
    def _instructions(self) -> str:
        return self.read.instructions if self.edits.instructions is None else self.edits.instructions

    def _unaccepted(self, position: int, faults: Iterable[Fault]) -> tuple[Fault, ...]:
        return tuple(fault for fault in faults if (self._names[position], fault) not in self.edits.accepted)


def paper_preview(upload: Upload) -> PaperPreview:
    return EditedPaper(upload).preview()


@contextmanager
def editing(upload: Upload, revision: int | None) -> Iterator[EditedPaper]:
    """Lend out the paper, and store its edits as they are left. `revision` is the reading that the teacher saw."""
    with transaction.atomic():
        uploads.lock(upload, Upload.State.READY)
        paper = EditedPaper(upload)
        paper.read.check_revision(revision)
        yield paper
        uploads.put(upload, UploadData.Role.CHOICES, paper.edits)
