"""One answer to a whole compound question, divided among its parts at the student's own (1), (2)."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from itertools import accumulate, count, pairwise

from django.utils.translation import gettext as _

from grading_site.files.amounts import tidy
from grading_site.files.notices import Notices
from grading_site.files.responses.labels import HAN_NUMBERS, folded
from grading_site.files.values import PaperQuestion, Response, UndividedAnswer
from grading_site.outline import full_labels, main_questions, split_label
from termsim_engine.scoring.rubric import QuestionType

STUDENTS_NAMED = 20

_BRACKETED = re.compile(rf"[(（] ?(\d\d?) ?[)）](?! ?[=＝])|([⑴-⒇])|第[(（]?([\d{HAN_NUMBERS}])[)）]?(?:小?问|小题)")
_CIRCLED = re.compile("([①-⑳])")
_LETTERED = re.compile(r"[(（]([a-z])[)）]|(?<!\S)([a-z])[)）.]")
# These may as well number the points of one part, so they only make a suggestion.
_LISTED = re.compile(
    rf"(?<![^\s。；;，,：:])(?:(\d\d?|[{HAN_NUMBERS}])(?:[、)）]|[.．](?!\d))|[(（]([{HAN_NUMBERS}])[)）])"
)
# As in 由(1)可知 or f(2), where a number starts no part.
_REFERENCE = re.compile(
    r"[由据见同在如与和将把从式图表]\0(?:可?[知得见]|[中式的所，。,]|相同|$)|(?<![\dA-Za-z])[fgh]\0"
)
_ONLY_A_HEADING = re.compile(r"[\W_]*(?:第?\d{1,4}题?)?[\W_]*(?:答案?|解答?|answer)?[\W_]*", re.IGNORECASE)
_EDGES = re.compile(r"\A(?:[\s：:、]|[.．](?!\d))+|(?<![\s；;，,])[\s；;，,]+\Z")


@dataclass(frozen=True)
class Compound:
    """A question in parts. As a whole it has a `position` too, after those of the paper's questions."""

    position: int
    label: str
    questions: tuple[int, ...]


def compounds_of(questions: Sequence[PaperQuestion]) -> list[Compound]:
    labels, positions = full_labels(questions), count(1)
    mains = [(main, tuple(next(positions) for _part in main.questions)) for main in main_questions(questions)]
    return [
        Compound(next(positions), split_label(labels[parts[0] - 1])[0], parts)
        for main, parts in mains
        if main.is_compound
    ]


def divide_answers(
    answers: dict[tuple[str, int], Response],
    questions: Sequence[PaperQuestion],
    divisions: Mapping[str, Sequence[str]],
    notices: Notices,
) -> list[UndividedAnswer]:
    """Replace each answer to a whole question with its parts. `divisions` are the teacher's, by the answer's key."""
    undivided = []
    students = dict.fromkeys(student for student, _position in answers)
    for compound in compounds_of(questions):
        wholes = [answers.pop(key) for student in students if (key := (student, compound.position)) in answers]
        parts = [questions[position - 1] for position in compound.questions]
        if spread := {whole.student for whole in wholes if _spread_mark(whole, compound, parts, answers)}:
            message = _(
                "Marks for the whole of question %(label)s were spread over its parts, in proportion to their points."
            )
            notices.add(message % {"label": compound.label}, compound.questions[0])
            wholes = [whole for whole in wholes if whole.student not in spread]
        unclear = [found for whole in wholes if (found := _share(whole, compound, parts, answers, divisions))]
        _report(compound, wholes, [one for one in unclear if not divisions.get(one.key)], notices)
        undivided += unclear
    return undivided


def divide(text: str, parts: Sequence[PaperQuestion]) -> list[str] | None:
    """A text for each part, or None unless the student's numbering leaves no doubt."""
    signs = _signs(parts)
    if not text or len(parts) == 1:
        return [text] * len(parts)
    if len(set(signs)) < len(signs):
        return None
    is_circled = _CIRCLED.search(parts[0].label) and _CIRCLED.search(text)
    pattern = _CIRCLED if is_circled else _BRACKETED if signs[0].isdecimal() else _LETTERED
    markers = list(pattern.finditer(text))
    has_references = any(_REFERENCE.search(_around(marker)) for marker in markers)
    # A number may also refer to a part, or number the points within one, so the clearer places are tried too.
    apart = _where(markers, lambda before: not before[-1:].isalnum() or bool(_ONLY_A_HEADING.fullmatch(before)))
    on_new_lines = _where(markers, lambda before: before.rstrip(" \t\u3000")[-1:] in "\n")
    for found in ([] if has_references else markers, apart, on_new_lines):
        if list(map(_sign, found)) == signs:
            return _cut(text, found, parts)
    # The last parts may be left out. If the numbers stand apart, any may be, and the order is free.
    named = list(map(_sign, markers))
    is_clear = markers == apart or (named == signs[: len(named)] and not has_references)
    are_parts = 0 < len(named) == len(set(named)) and set(named) <= set(signs)
    skipped = set(signs) - set(named)
    is_listed_otherwise = not skipped.isdisjoint(map(_sign, _LISTED.finditer(text)))
    return _cut(text, markers, parts) if is_clear and are_parts and not is_listed_otherwise else None


def _spread_mark(
    whole: Response, compound: Compound, parts: Sequence[PaperQuestion], answers: dict[tuple[str, int], Response]
) -> bool:
    """Only a mark with no answer, as from an exam marked on paper: the grader would learn from any other."""
    keys = [(whole.student, position) for position in compound.questions]
    maxima = [part.max_score for part in parts if part.max_score]
    if not whole.is_mark_alone or whole.mark is None or len(maxima) < len(parts) or any(key in answers for key in keys):
        return False
    running = [tidy(whole.mark * points / sum(maxima)) for points in accumulate(maxima, initial=Decimal(0))]
    for key, (before, after) in zip(keys, pairwise(running), strict=True):
        answers[key] = replace(whole, question=key[1], mark=after - before)
    return True


def _share(
    whole: Response,
    compound: Compound,
    parts: Sequence[PaperQuestion],
    answers: dict[tuple[str, int], Response],
    divisions: Mapping[str, Sequence[str]],
) -> UndividedAnswer | None:
    """Give the parts their texts, and return the answer if that takes a teacher."""
    blank = replace(whole, text="", mark=None)
    own = [answers.get((whole.student, at)) or replace(blank, question=at) for at in compound.questions]
    texts: Sequence[str] | None = divide(whole.text, parts)
    undivided = None
    # The file may answer a part in a place of its own too.
    if texts is None or any(one.text and text and one.text != text for one, text in zip(own, texts, strict=True)):
        key = sha256(f"{whole.student}\n{len(parts)}\n{whole.text}".encode(errors="replace")).hexdigest()[:16]
        suggestion = tuple(texts or _suggestion(whole.text, parts))
        undivided = UndividedAnswer(
            key=key,
            student=whole.student,
            name=whole.name,
            questions=compound.questions,
            text=whole.text,
            suggestion=suggestion,
        )
        texts = divisions.get(key) or [one.text or whole.text for one in own]
    for one, text in zip(own, texts, strict=True):
        answers[one.student, one.question] = replace(
            one, text=text or one.text, is_mark_alone=one.is_mark_alone and whole.is_mark_alone
        )
    return undivided


def _suggestion(text: str, parts: Sequence[PaperQuestion]) -> list[str]:
    signs = _signs(parts)
    for pattern in (_LISTED, _CIRCLED):
        if list(map(_sign, markers := list(pattern.finditer(text)))) == signs:
            return _cut(text, markers, parts) or []
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    return lines if len(lines) == len(parts) else []


def _cut(text: str, markers: Sequence[re.Match[str]], parts: Sequence[PaperQuestion]) -> list[str] | None:
    signs, opening = _signs(parts), text[: markers[0].start()].strip()
    ends = [following.start() for _marker, following in pairwise(markers)] + [len(text)]
    pieces = {_sign(marker): text[marker.end() : end] for marker, end in zip(markers, ends, strict=True)}
    if (number := split_label(parts[0].label)[0]) == opening:
        # As in 21(1)… 21(2)…
        pieces = {sign: re.sub(rf"(?<=[\s；;。]){re.escape(number)}\Z", "", piece) for sign, piece in pieces.items()}
    texts = [_EDGES.sub("", pieces.get(sign, "")) for sign in signs]
    if _ONLY_A_HEADING.fullmatch(opening[:40]) and len(opening) < 40 and re.sub(r"\D", "", opening) in ("", number):
        return texts
    # Words before the first number stay with the first part, unless they would spoil its key or may be its answer.
    if _sign(markers[0]) == signs[0] and parts[0].type is QuestionType.OPEN:
        return [f"{opening}\n{texts[0]}", *texts[1:]]
    return None


def _where(markers: Sequence[re.Match[str]], fits: Callable[[str], bool]) -> list[re.Match[str]]:
    return [marker for marker in markers if fits(marker.string[max(marker.start() - 12, 0) : marker.start()])]


def _around(marker: re.Match[str]) -> str:
    """The characters on either side, with a NUL in the marker's place."""
    text, (start, end) = marker.string, marker.span()
    return f"{text[max(start - 2, 0) : start]}\0{text[end : end + 3]}"


def _signs(parts: Sequence[PaperQuestion]) -> list[str]:
    return [folded(split_label(part.label)[1]).strip("() ") for part in parts]


def _sign(marker: re.Match[str]) -> str:
    sign = folded(marker[marker.lastindex or 0]).strip("()")
    return str(HAN_NUMBERS.index(sign) + 1) if sign in HAN_NUMBERS else sign


def _report(
    compound: Compound, wholes: Sequence[Response], undivided: Sequence[UndividedAnswer], notices: Notices
) -> None:
    first, about = compound.questions[0], {"label": compound.label}
    if sum(bool(whole.text) for whole in wholes) > len(undivided):
        notices.add(_("Answers to the whole of question %(label)s were divided among its parts.") % about, first)
    if undivided:
        students = ", ".join(one.student for one in undivided[:STUDENTS_NAMED]) + "…" * (
            len(undivided) > STUDENTS_NAMED
        )
        message = _(
            "These students' answers to question %(label)s could not be divided at (1), (2), "
            "so each part has the whole answer: %(students)s"
        )
        notices.add(message % (about | {"students": students}), first)
    if marks := sum(whole.mark is not None for whole in wholes):
        message = _(
            "Marks for the whole of question %(label)s cannot be shared among its parts, and were left out "
            "(%(count)d in all). To keep them, give each part its own mark in the file."
        )
        notices.add(message % (about | {"count": marks}))
