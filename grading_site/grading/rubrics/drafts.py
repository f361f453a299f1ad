"""A rubric exactly as it is typed, so that a half-finished or faulty one can be shown again with nothing lost."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count, takewhile
from string import ascii_uppercase

from django.http import QueryDict
from django.utils.translation import gettext as _

from grading_site.exams.limits import (
    MAX_SCORING_POINTS,
    MAX_STANDARD_ANSWERS,
    MAX_TEXT_CHARS,
    MAX_TOLERANCE,
    is_bounded,
)
from grading_site.exams.specs import CHOICES, check_spec, revised_spec
from grading_site.filters import points as show_points
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import (
    Key,
    Method,
    PartialCredit,
    Question,
    QuestionType,
    Rubric,
    ScoringPoint,
    StandardAnswer,
)

_POINTS = re.compile(r"[0-9]{1,4}(\.[0-9]{0,2})?|\.[0-9]{1,2}")
_COUNT = re.compile(r"[0-9]{1,4}")
_TOLERANCE = re.compile(r"[0-9]{1,12}(\.[0-9]{0,20})?|\.[0-9]{1,20}")


@dataclass(kw_only=True)
class PointDraft:
    """The wordings are one a line."""

    text: str = ""
    weight: str = ""
    accepted: str = ""
    forfeiting: str = ""
    person_only: bool = False


@dataclass(kw_only=True)
class StandardDraft:
    text: str = ""
    best_n: str = ""
    points: list[PointDraft] = field(default_factory=list)


@dataclass(kw_only=True)
class Draft:
    standards: list[StandardDraft]
    cap: str
    method: str
    key: str
    partial_credit: str
    any_order: bool
    tolerance: str


def draft_of(spec: Question) -> Draft:
    key = spec.key or Key(text="")
    notation = "f" if is_bounded(key.tolerance, MAX_TOLERANCE) else "e"
    return Draft(
        standards=[_standard_draft(standard) for standard in spec.rubric.standard_answers] or [StandardDraft()],
        cap="" if spec.rubric.cap is None else show_points(spec.rubric.cap),
        method=spec.method.value,
        key=plain_key(spec),
        partial_credit=key.partial_credit.value,
        any_order=key.any_order,
        tolerance=format(key.tolerance, notation) if key.tolerance else "",
    )


def plain_key(spec: Question) -> str:
    """The key as the editor spells it: `AC`, `true`, or a blank a line."""
    text = spec.key.text if spec.key else ""
    if spec.type in CHOICES:
        return "".join(sorted(read_choice(text, spec.options, several=spec.type is QuestionType.MULTIPLE) or ()))
    if spec.type is QuestionType.TRUE_FALSE:
        return {True: "true", False: "false", None: ""}[read_verdict(text, spec.options)]
    return text


def option_letters(spec: Question) -> list[tuple[str, str]]:
    """Each option's letter and text. A paper sat elsewhere may give only its key, so it gets the usual letters."""
    return list(zip(ascii_uppercase, spec.options or [""] * 8, strict=False))


def read_draft(data: QueryDict) -> Draft:
    """Fields are named `s0-text` for a standard answer and `s0-p1-text` for one of its points."""

    def typed(name: str) -> str:
        return data.get(name, "").replace("\r\n", "\n").strip()

    def prefixes(stem: str) -> list[str]:
        return list(takewhile(lambda prefix: f"{prefix}text" in data, (f"{stem}{at}-" for at in count())))

    def point(prefix: str) -> PointDraft:
        texts = {name: typed(prefix + name) for name in ("text", "weight", "accepted", "forfeiting")}
        return PointDraft(**texts, person_only=f"{prefix}person_only" in data)

    return Draft(
        standards=[
            StandardDraft(text=typed(f"{s}text"), best_n=typed(f"{s}best_n"), points=[*map(point, prefixes(f"{s}p"))])
            for s in prefixes("s")
        ],
        cap=typed("cap"),
        method=typed("method"),
        key="".join(data.getlist("key")).replace("\r\n", "\n").strip(),
        partial_credit=typed("partial_credit"),
        any_order="any_order" in data,
        tolerance=typed("tolerance"),
    )


def rearrange(draft: Draft, command: str, spec: Question) -> None:
    """Carry out one of the editor's buttons, such as `remove_point 0 2`."""
    verb, *numbers = command.split(" ")
    places = dict(enumerate(draft.standards))
    standard = places.get(int(numbers[0])) if numbers and _COUNT.fullmatch(numbers[0]) else None
    match verb, standard, numbers:
        case "add_standard", None, [] if len(draft.standards) < MAX_STANDARD_ANSWERS:
            draft.standards.append(StandardDraft())
        case "remove_standard", StandardDraft() as chosen, _:
            draft.standards = [each for each in draft.standards if each is not chosen] or [StandardDraft()]
        case "add_point", StandardDraft() as chosen, _ if len(chosen.points) < MAX_SCORING_POINTS:
            chosen.points.append(PointDraft(weight="1"))
        case "remove_point", StandardDraft() as chosen, [_, place]:
            chosen.points = [point for at, point in enumerate(chosen.points) if str(at) != place]
        case "redraft", StandardDraft() as chosen, [place]:
            drafted = _drafted(chosen.text, spec)
            draft.standards[int(place) : int(place) + 1] = map(_standard_draft, drafted.standard_answers)
            draft.cap = draft.cap if drafted.cap is None else show_points(drafted.cap)
        case _:
            raise Refusal(_("The rubric has no room for that, or the page is out of date."))


def spec_of(draft: Draft, spec: Question) -> Question:
    """`spec` with the draft as its rubric or key. What cannot be used is refused, naming the field."""
    if spec.type is QuestionType.OPEN:
        standards = [_standard(each) for each in draft.standards if each.text or _used(each.points)]
        cap = _number(draft.cap, _POINTS, _("The cap must be a number with at most two decimal places."))
        if cap == 0:
            raise Refusal(_("With a cap of 0 nobody could score. Leave it empty for no cap."))
        method = Method.PAPER if draft.method == Method.PAPER else Method.POINTS
        if method is Method.PAPER and not all(standard.text for standard in standards):
            raise Refusal(_("Sentence matching reads the standard answer's text, so write it out."))
        edited = replace(spec, rubric=Rubric(standard_answers=tuple(standards), cap=cap and tidy(cap)), method=method)
    else:
        edited = revised_spec(replace(spec, key=_key(draft)), spec)
    check_spec(edited)
    # Another spelling of the same key is no change.
    return spec if draft_of(edited) == draft_of(spec) else edited


def _standard_draft(standard: StandardAnswer) -> StandardDraft:
    points = [
        PointDraft(
            text=point.text,
            weight=show_points(point.weight),
            accepted="\n".join(point.accepted),
            forfeiting="\n".join(point.forfeiting),
            person_only=point.person_only,
        )
        for point in standard.points
    ]
    return StandardDraft(text=standard.text, best_n=str(standard.best_n or ""), points=points)


def _drafted(text: str, spec: Question) -> Rubric:
    if len(text) > MAX_TEXT_CHARS:
        raise Refusal(_("A standard answer can have at most %(limit)d characters.") % {"limit": MAX_TEXT_CHARS})
    rubric = draft_rubric(spec.prompt, text, spec.max_score)
    if not rubric.standard_answers:
        raise Refusal(
            _("No scoring point could be found in that standard answer. Write it out, or add points by hand.")
        )
    return rubric


def _used(points: list[PointDraft]) -> list[PointDraft]:
    return [point for point in points if point.text or point.accepted or point.forfeiting]


def _standard(draft: StandardDraft) -> StandardAnswer:
    best_n = _number(draft.best_n, _COUNT, _("The number of points that count must be a whole number."))
    if not _used(draft.points):
        raise Refusal(_("A standard answer has no scoring points yet. Draft them from its text, or add some."))
    points = tuple(map(_point, _used(draft.points)))
    # Marks name the points that they tick by their text.
    if len({point.text for point in points}) < len(points):
        raise Refusal(_("Two scoring points of one standard answer have the same text."))
    return StandardAnswer(text=draft.text, points=points, best_n=None if best_n is None else int(best_n))


def _point(draft: PointDraft) -> ScoringPoint:
    if not draft.text:
        raise Refusal(_("A scoring point has wordings but no text."))
    fault = _("Give “%(point)s” a weight: a number with at most two decimal places.") % {"point": draft.text[:30]}
    if (weight := _number(draft.weight, _POINTS, fault)) is None:
        raise Refusal(fault)
    return ScoringPoint(
        text=draft.text,
        weight=tidy(weight),
        accepted=tuple(dict.fromkeys(_lines(draft.accepted))),
        forfeiting=tuple(dict.fromkeys(_lines(draft.forfeiting))),
        person_only=draft.person_only,
    )


def _key(draft: Draft) -> Key | None:
    tolerance = _number(draft.tolerance, _TOLERANCE, _("The tolerance must be a number, 0 or more."))
    key = Key(
        text="\n".join(_lines(draft.key.replace("｜", "|"))),
        partial_credit=next((each for each in PartialCredit if each == draft.partial_credit), PartialCredit.NONE),
        any_order=draft.any_order,
        tolerance=tolerance or Decimal(0),
    )
    return key if key.text else None


def _number(typed: str, shape: re.Pattern[str], fault: str) -> Decimal | None:
    # A Chinese input method types １。５ for 1.5.
    digits = unicodedata.normalize("NFKC", typed).replace("。", ".")
    if digits and not shape.fullmatch(digits):
        raise Refusal(fault)
    return Decimal(digits) if digits else None


def _lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]
