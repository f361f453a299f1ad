"""A standard answer's rows in the editor, as typed, and their conversion to and from the rubric's values."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.exams.types.forms import ascii_digits, lines_of
from grading_site.filters import points as show_points
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.rubric import Limit, ScoringPoint, StandardAnswer, WeakerWording

POINT_FIELDS = ("text", "weight", "accepted", "forfeiting", "weaker", "person_only", "decisive")
LIMIT_FIELDS = ("points", "best_n", "cap", "cap_if_missed")

_AMOUNT = re.compile(r"[0-9]{1,4}(\.[0-9]{0,2})?|\.[0-9]{1,2}")
_COUNT = re.compile(r"[0-9]{1,4}")
_RANGE = re.compile(r"([0-9]{1,3})(?:[-~～–—至到]([0-9]{1,3}))?")


@dataclass
class StandardRow:
    """A standard answer exactly as it is typed, so that a faulty one can be shown again."""

    html: str = ""
    best_n: str = ""
    points: list[dict[str, str]] = field(default_factory=list)
    limits: list[dict[str, str]] = field(default_factory=list)
    notes: str = ""
    open_ended: str = ""

    @classmethod
    def of(cls, answer: StandardAnswer, html: str) -> "StandardRow":
        points, limits = list(map(_point_row, answer.points)), list(map(_limit_row, answer.limits))
        return cls(html, str(answer.best_n or ""), points, limits, "\n".join(answer.notes), "on" * answer.open_ended)

    @property
    def used(self) -> dict[int, dict[str, str]]:
        """The points that are not blank, by the number shown beside each."""
        texts = ("text", "accepted", "forfeiting", "weaker")
        return {number: point for number, point in enumerate(self.points, 1) if any(map(point.get, texts))}

    @property
    def shown_limits(self) -> list[dict[str, str]]:
        """With a blank one to fill in."""
        return [*self.limits, {}]

    def remove_point(self, place: int) -> None:
        """Limits go on naming the same points, and one that has none left goes too."""
        del self.points[place]
        for limit in list(self.limits):
            if numbers := _point_numbers(limit["points"]):
                limit["points"] = ", ".join(str(each - (each > place)) for each in numbers if each != place + 1)
                if not limit["points"]:
                    self.limits.remove(limit)

    def answer(self, text: str) -> StandardAnswer:
        points = tuple(map(_point, self.used.values()))
        # Marks name the points that they tick by their text.
        if len({point.text for point in points}) < len(points):
            raise Refusal(_("Two scoring points of one standard answer have the same text."))
        indices = {number: index for index, number in enumerate(self.used)}
        return StandardAnswer(
            text=text,
            points=points,
            best_n=_count(self.best_n),
            limits=tuple(_limit(limit, indices) for limit in self.limits),
            notes=tuple(dict.fromkeys(lines_of(self.notes))),
            open_ended=bool(self.open_ended),
        )


def read_cap(typed: str) -> Decimal | None:
    return _number(typed, _AMOUNT, _("The cap must be a number with at most two decimal places."))


def _point_row(point: ScoringPoint) -> dict[str, str]:
    return {
        "text": point.text,
        "weight": show_points(point.weight),
        "accepted": "\n".join(point.accepted),
        "forfeiting": "\n".join(point.forfeiting),
        "weaker": "\n".join(f"{each.text} = {show_points(each.earns)}" for each in point.weaker),
        "person_only": "on" * point.person_only,
        "decisive": "on" * point.decisive,
    }


def _limit_row(limit: Limit) -> dict[str, str]:
    return {
        "points": ", ".join(str(index + 1) for index in limit.points),
        "best_n": str(limit.best_n or ""),
        "cap": "" if limit.cap is None else show_points(limit.cap),
        "cap_if_missed": "" if limit.cap_if_missed is None else show_points(limit.cap_if_missed),
    }


def _point(typed: dict[str, str]) -> ScoringPoint:
    if not typed["text"]:
        raise Refusal(_("A scoring point has wordings but no text."))
    fault = _("Give “%(point)s” a weight: a number with at most two decimal places.") % {"point": typed["text"][:30]}
    if (weight := _number(typed["weight"], _AMOUNT, fault)) is None:
        raise Refusal(fault)
    return ScoringPoint(
        text=typed["text"],
        weight=weight,
        accepted=tuple(dict.fromkeys(lines_of(typed["accepted"]))),
        forfeiting=tuple(dict.fromkeys(lines_of(typed["forfeiting"]))),
        weaker=tuple(dict.fromkeys(map(_weaker, lines_of(typed["weaker"])))),
        person_only=bool(typed["person_only"]),
        decisive=bool(typed["decisive"]),
    )


def _weaker(line: str) -> WeakerWording:
    text, _sign, typed = line.replace("＝", "=").rpartition("=")
    fault = _("Write what “%(wording)s” earns after an equals sign, such as “= 1”.") % {"wording": line[:30]}
    earns = _number(typed.strip().removesuffix("分").strip(), _AMOUNT, fault)
    if earns is None or not text.strip():
        raise Refusal(fault)
    return WeakerWording(text=line[: len(text)].strip(), earns=earns)


def _limit(typed: dict[str, str], indices: dict[int, int]) -> Limit:
    numbers = _point_numbers(typed["points"])
    if not numbers or not indices.keys() >= set(numbers):
        raise Refusal(_("A limit must name scoring points by their numbers, such as 2, 3."))
    return Limit(
        points=tuple(indices[number] for number in numbers),
        best_n=_count(typed["best_n"]),
        cap=read_cap(typed["cap"]),
        cap_if_missed=read_cap(typed["cap_if_missed"]),
    )


def _point_numbers(typed: str) -> list[int]:
    """Those of 1, 3-5, or none if any of it cannot be read."""
    ranges = [_RANGE.fullmatch(each) for each in set(re.findall(r"[^\s,，、;；]+", ascii_digits(typed)))]
    spans = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in ranges if each]
    return sorted(set().union(*spans)) if all(ranges) and all(spans) else []


def _count(typed: str) -> int | None:
    count = _number(typed, _COUNT, _("The number of points that count must be a whole number."))
    return None if count is None else int(count)


def _number(typed: str, shape: re.Pattern[str], fault: str) -> Decimal | None:
    if typed and not shape.fullmatch(ascii_digits(typed)):
        raise Refusal(fault)
    return tidy(Decimal(ascii_digits(typed))) if typed else None
