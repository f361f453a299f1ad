"""What a reading knows at each piece, and how a move changes that."""

from typing import Any, NamedTuple

from grading_site.files.papers.prose.cues import ASKS, REPEAT_CHARS, Span
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.values import Role
from termsim_engine.scoring.rubric import QuestionType

# A twin is a question printed again in a key, and a remark is a key's entry for a question that has its answer.
_KINDS = {
    Role.HEADING: "heading title key_title key_heading",
    Role.INSTRUCTION: "instruction",
    Role.MATERIAL: "material",
    Role.STEM: "question gap stem twin",
    Role.OPTION: "option",
    Role.ANSWER: "answer entry",
    Role.EXPLANATION: "explanation field remark",
    Role.FURNITURE: "furniture attempt",
}
ROLE_OF = {kind: role for role, kinds in _KINDS.items() for kind in kinds.split()}
STARTS = ("question", "gap")
KEY_MODES = ("key_title", "key_heading")
# How far a key reaches: to a few questions, to a paper or a chapter, or to the end, in the file of answers.
GROUP_KEY, FULL_KEY, KEY_FILE = 1, 2, 3

_TEXT_OF_MODE = {
    **dict.fromkeys(("asked", "named", "leading", "unfinished"), "stem"),
    **dict.fromkeys(("label", "bare", "sign"), "answer"),
    **dict.fromkeys(("front", *KEY_MODES), "instruction"),
    "gap": "material",
}
_NO_NUMBERS = (None,) * len(Family)
_UNANSWERED: dict[str, Any] = {"is_answered": False, "answer_labels": frozenset()}
_AFRESH: dict[str, Any] = {
    "key": 0,
    "turn": -1,
    "entry": None,
    "items": _NO_NUMBERS,
    "part": None,
    "has_material": False,
} | _UNANSWERED


class Move(NamedTuple):
    """`target` is the index of the question that a key's entry or heading is for."""

    kind: str
    number: Number | None = None
    target: int | None = None


class Asked(NamedTuple):
    """A question that a reading has found. `position` counts from 1 within its section."""

    span: Span
    number: Number | None
    heading: Span | None
    position: int
    type: QuestionType | None


class State(NamedTuple):
    """Readings that agree on the fields before `asked` are taken to have one future, and only the best goes on."""

    mode: str = "front"  # the kind of the last piece, as in weights.toml
    heading: Span | None = None
    number: Number | None = None  # of the latest question that had one
    key: int = 0
    turn: int = -1  # the question whose entry a key should give next
    items: tuple[Number | None, ...] = _NO_NUMBERS  # the latest of each family in the present text
    part: Number | None = None
    has_material: bool = False  # for the next question
    is_answered: bool = False
    answer_labels: frozenset[str] = frozenset()
    asked: tuple[Asked, ...] = ()
    labels: tuple[str, ...] = ()
    current: int = -1  # the question that a stem, an option or an answer belongs to
    waiting: int = 0  # a bit for each question that has no answer,
    bare: int = 0  # for each whose answer has no label,
    choices: int = 0  # and for each that has options
    has_labels: bool = False  # whether the section has a labelled answer under its question
    unnumbered: int = 0  # how many questions the section has had since `number`
    numerals: tuple[Number | None, ...] = _NO_NUMBERS  # the latest of each family among the headings
    entry: Number | None = None  # of the key's latest entry
    key_start: int = 0

    @property
    def text(self) -> str:
        """The kind of move that would go on with the present text."""
        return _TEXT_OF_MODE.get(self.mode, self.mode)

    @property
    def section_size(self) -> int:
        """How many questions the section has so far."""
        return self.asked[-1].position if self.asked and self.asked[-1].heading is self.heading else 0

    @property
    def first_waiting(self) -> int:
        return (self.waiting & -self.waiting).bit_length() - 1

    def type_at(self, span: Span) -> QuestionType | None:
        """Of a question that would start here."""
        return span.type or (self.heading.type if self.heading else None)

    def is_reprinted(self, span: Span) -> bool:
        """Whether a key prints one of the paper's lines again. The rest of a twin may have its blanks filled in."""
        if self.key < FULL_KEY or span.label or "rule" in span.cues:
            return False
        opening = span.text.strip()[:REPEAT_CHARS]
        in_twin = span.index and self.text == "stem" and opening in self.asked[self.current].span.line.text
        return bool(in_twin) or span.first_seen < self.key_start

    def is_next_part(self, span: Span) -> bool:
        part = span.number(Family.PART) if self.text not in ("material", "instruction", "heading") else None
        return bool(part and self.part and part.style == self.part.style and part.follows(self.part))


FUTURE = State._fields.index("asked")


def after(state: State, span: Span, move: Move) -> State:
    kind = move.kind
    if kind in ("furniture", "field", "title"):
        return state
    if kind in STARTS:
        return _with_question(state, span, move)
    if kind == "heading":
        numerals = _counted(state.numerals, span.numeral) if span.numeral else state.numerals
        return state._replace(mode=kind, heading=span, numerals=numerals, **_AFRESH)
    if kind in KEY_MODES:
        key = max(state.key, GROUP_KEY if kind == "key_title" and span.label else FULL_KEY)
        if key > GROUP_KEY >= state.key:
            # What seemed to be an unlabelled answer may yet have an entry.
            state = state._replace(waiting=state.waiting | state.bare, bare=0, key_start=span.place)
        turn = state.first_waiting if move.target is None else move.target
        return state._replace(mode=kind, key=key, turn=turn, items=_NO_NUMBERS, entry=None)
    if kind in ("entry", "twin", "remark"):
        state = state._replace(
            current=-1, entry=move.number or state.entry, part=None, items=_NO_NUMBERS, **_UNANSWERED
        )
        if move.target is not None:
            state = state._replace(current=move.target, turn=move.target + 1, key=state.key or GROUP_KEY)
    elif kind == "answer" and state.mode in KEY_MODES and 0 <= state.turn < len(state.asked):
        state = state._replace(current=state.turn, turn=state.turn + 1, **_UNANSWERED)
    return _with_text(state, span, move)


def _with_question(state: State, span: Span, move: Move) -> State:
    asked = Asked(span, move.number, state.heading, state.section_size + 1, state.type_at(span))
    return state._replace(
        mode="gap" if move.kind == "gap" else _stem_mode("", span.cues),
        number=move.number or state.number,
        asked=(*state.asked, asked),
        labels=(*state.labels, move.number.label if move.number else ""),
        current=len(state.asked),
        waiting=state.waiting | 1 << len(state.asked),
        has_labels=state.has_labels and state.section_size > 0,
        unnumbered=0 if move.number else 1 + state.unnumbered * (state.section_size > 0),
        **_AFRESH,
    )


def _with_text(state: State, span: Span, move: Move) -> State:
    mode, bit = _mode(state, span, move), 1 << state.current if state.current >= 0 else 0
    items = state.items if _TEXT_OF_MODE.get(mode, mode) == state.text and not span.label else _NO_NUMBERS
    if (item := span.item) and not move.number and (not item.weak or item.value == 1 or continues(items, item)):
        items = _counted(items, item._replace(value=item.value + span.letters - 1))
    changes: dict[str, Any] = {
        "mode": mode,
        "items": items,
        "has_material": state.has_material or move.kind == "material",
    }
    part = span.number(Family.PART)
    if move.kind == "stem" and part and (state.is_next_part(span) if state.part else part.value == 1):
        changes |= {"part": part._replace(end=0), **_UNANSWERED}
    elif move.kind == "option":
        changes["choices"] = state.choices | bit
    elif mode in ("answer", "bare", "sign"):
        changes |= {"is_answered": True, "waiting": state.waiting & ~bit, "bare": state.bare | bit * (mode == "bare")}
    if move.kind == "answer" and span.label:
        changes |= {"answer_labels": state.answer_labels | {span.label_text}, "has_labels": not state.key}
    return state._replace(**changes)


def continues(latest: tuple[Number | None, ...], number: Number) -> bool:
    previous = latest[number.family]
    return previous is not None and number.follows(previous)


def _counted(latest: tuple[Number | None, ...], number: Number) -> tuple[Number | None, ...]:
    return (*latest[: number.family], number._replace(end=0), *latest[number.family + 1 :])


def _mode(state: State, span: Span, move: Move) -> str:
    kind, cues = move.kind, span.cues
    if kind == "stem":
        return _stem_mode(state.mode, cues)
    if kind not in ("answer", "entry"):
        return state.mode if kind == state.text else {"twin": "asked", "remark": "explanation"}.get(kind, kind)
    if "empty" in cues and "picture" not in cues and (span.label or move.number):
        return "label"
    if kind == "answer" and not span.label and state.mode in ("answer", "bare"):
        return state.mode
    is_bare = kind == "answer" and not (span.label or state.key) and state.text == "stem"
    return "sign" if "key" in cues else "bare" if is_bare else "answer"


def _stem_mode(before: str, cues: set[str]) -> str:
    if "question_mark" in cues:
        return "asked"
    if "unfinished" in cues and ("command" in cues or "leads_in" not in cues) and before != "leading":
        return "unfinished"
    if cues & {"leads_in", "material_mark", "empty"} and "picture" not in cues:
        return "leading"
    if "name" in cues and not cues & ASKS and before in ("", "named"):
        return "named"
    goes_on = before in ("asked", "named") and not cues & {"within_line", "picture", "rule"}
    return "leading" if (goes_on or before == "leading" or "long" in cues) and not cues & ASKS else "asked"
