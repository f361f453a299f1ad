"""The open question's fields. A standard answer with no rows of scoring points is drafted from its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, takewhile
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from grading_site import richtext
from grading_site.accounts.texts import checked_text
from grading_site.exams.limits import MAX_SCORE, MAX_SCORING_POINTS, MAX_STANDARD_ANSWERS, MAX_TEXT_CHARS
from grading_site.exams.types.forms import KeyForm, NumberField, ascii_digits, lines_of, text_and_html
from grading_site.files.rubric_edits import rescaled
from grading_site.filters import points as show_points
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, rubric_warnings
from termsim_engine.scoring.rubric import Method, Question, Rubric, ScoringPoint, StandardAnswer

_AMOUNT = re.compile(r"[0-9]{1,4}(\.[0-9]{0,2})?|\.[0-9]{1,2}")
_COUNT = re.compile(r"[0-9]{1,4}")
_OR = re.compile(r"<p>\s*(?:或者?|OR)[:：]?\s*</p>")
_POINT_FIELDS = ("text", "weight", "accepted", "forfeiting", "person_only")


@dataclass
class StandardRow:
    """A standard answer exactly as it is typed, so that a faulty one can be shown again."""

    html: str = ""
    best_n: str = ""
    points: list[dict[str, str]] = field(default_factory=list)


class RubricForm(KeyForm):
    """The rows' fields are named `s0-text` for a standard answer and `s0-p1-text` for one of its points."""

    cap = forms.CharField(label=gettext_lazy("Cap on the points earned"), required=False, widget=NumberField.widget)
    step = NumberField(
        label=gettext_lazy("Step"),
        min_value=CENT,
        max_value=MAX_SCORE,
        decimal_places=2,
        required=False,
        help_text=gettext_lazy("The machine's grades are multiples of this."),
    )
    method = forms.ChoiceField(choices=[(each.value, each.value) for each in Method], required=False)
    is_rescaled = False

    def starting_values(self) -> dict[str, Any]:
        return {"step": self.start.step, "method": self.start.method.value}

    @cached_property
    def rows(self) -> list[StandardRow]:
        return (self._typed_rows() if self.is_bound else self._starting_rows()) or [StandardRow()]

    @cached_property
    def cap_text(self) -> str:
        """Empty also where the cap comes from a drafted standard answer's text."""
        if self.is_bound:
            return str(self["cap"].value() or "").strip()
        cap = self.start.rubric.cap
        return "" if cap is None or cap == self._drafted_cap() else show_points(cap)

    def shown_rows(self) -> list[tuple[StandardRow, Sequence[StandardAnswer]]]:
        """Each row with what is drafted from it, if it has no points of its own."""

        def drafted(row: StandardRow) -> Sequence[StandardAnswer]:
            try:
                return () if row.points else [answer for answer, _html in self._drafted(row)]
            except Refusal:
                return ()

        return [(row, drafted(row)) for row in self.rows]

    def rearrange(self, command: str) -> None:
        """Carry out one of the buttons, such as `remove_point 0 2`."""
        verb, place, point = [*command.split(" "), "", ""][:3]
        row = {str(at): each for at, each in enumerate(self.rows)}.get(place)
        if verb == "add_standard" and len(self.rows) < MAX_STANDARD_ANSWERS:
            self.rows.append(StandardRow())
        elif verb == "remove_standard" and row:
            self.rows = [each for each in self.rows if each is not row] or [StandardRow()]
        elif verb == "add_point" and row and len(row.points) < MAX_SCORING_POINTS:
            row.points.append({"weight": "1"})
        elif verb == "remove_point" and row:
            row.points = [each for at, each in enumerate(row.points) if str(at) != point]
        elif verb == "edit_points" and row:
            cap = self._draft(row).cap
            self.cap_text = self.cap_text or ("" if cap is None else show_points(cap))
            drafted = [_row(answer, html) for answer, html in self._drafted(row)]
            self.rows[int(place) : int(place) + 1] = drafted or [StandardRow(row.html, points=[{"weight": "1"}])]
        elif verb == "redraft" and row:
            row.best_n, row.points = "", []
        elif verb != "show":
            raise Refusal(_("The rubric has no room for that, or the page is out of date."))

    def pin_points(self) -> None:
        """Give every standard answer its rows of points, so that they no longer follow its text."""
        self.rows = self._stored_rows() or [StandardRow()]

    def question(self) -> Question:
        if len(self.rows) > MAX_STANDARD_ANSWERS:
            raise Refusal(_("The rubric has no room for that, or the page is out of date."))
        found = [each for row in self.rows for each in ([self._edited(row)] if _used(row) else self._drafted(row))]
        cap = _number(self.cap_text, _AMOUNT, _("The cap must be a number with at most two decimal places."))
        if cap == 0:
            raise Refusal(_("With a cap of 0 nobody could score. Leave it empty for no cap."))
        method = Method(self.cleaned_data["method"] or Method.POINTS)
        if method is Method.PAPER and not all(answer.text for answer, _html in found):
            raise Refusal(_("Sentence matching reads the standard answer's text, so write it out."))
        rubric = Rubric(standard_answers=tuple(answer for answer, _html in found), cap=cap or self._drafted_cap())
        return replace(
            self.basis,
            rubric=self._following_points(rubric),
            method=method,
            step=tidy(self.cleaned_data["step"] or self.start.step),
            html=replace(self.basis.html, standard_answers=tuple(html for _answer, html in found)),
        )

    def _typed_rows(self) -> list[StandardRow]:
        def typed(name: str) -> str:
            return str(self.data.get(self.add_prefix(name), "")).replace("\r\n", "\n").strip()

        def prefixes(stem: str) -> list[str]:
            numbered = (f"{stem}{at}-" for at in count())
            return list(takewhile(lambda prefix: self.add_prefix(f"{prefix}text") in self.data, numbered))

        return [
            StandardRow(
                typed(f"{s}text"),
                typed(f"{s}best_n"),
                [{name: typed(p + name) for name in _POINT_FIELDS} for p in prefixes(f"{s}p")],
            )
            for s in prefixes("s")
        ]

    def _stored_rows(self) -> list[StandardRow]:
        return list(map(_row, self.start.rubric.standard_answers, self.start.html.standard_answers))

    def _starting_rows(self) -> list[StandardRow]:
        """Points that nobody has edited go on following their text."""

        def starting(row: StandardRow, answer: StandardAnswer) -> StandardRow:
            draft = draft_rubric(self.start.prompt, answer.text, self.start.max_score)
            is_drafted = [replace(each, text=answer.text) for each in draft.standard_answers] == [answer]
            return StandardRow(row.html) if is_drafted and draft.cap in (None, self.start.rubric.cap) else row

        return list(map(starting, self._stored_rows(), self.start.rubric.standard_answers))

    def _text_and_html(self, row: StandardRow) -> tuple[str, str]:
        texts = [answer.text for answer in self.start.rubric.standard_answers]
        text, html = text_and_html(row.html, texts, self.start.html.standard_answers)
        checked_text(text, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
        return text, html

    def _draft(self, row: StandardRow) -> Rubric:
        return draft_rubric(self.basis.prompt, self._text_and_html(row)[0], self.basis.max_score)

    def _drafted_cap(self) -> Decimal | None:
        return next((cap for row in self.rows if not _used(row) and (cap := self._draft(row).cap)), None)

    def _drafted(self, row: StandardRow) -> list[tuple[StandardAnswer, str]]:
        """Each with its HTML. One text may hold several standard answers."""
        (text, html), answers = self._text_and_html(row), self._draft(row).standard_answers
        if not answers and richtext.picture_digests(html):
            point = ScoringPoint(text=_("As in the picture"), weight=self.basis.max_score, person_only=True)
            answers = (StandardAnswer(text=text, points=(point,)),)
        if len(answers) < 2:
            return [(replace(answer, text=text), html) for answer in answers]
        htmls = [richtext.clean(part) for part in _OR.split(html)]
        if len(htmls) != len(answers):
            # Formatting that cannot be divided stays whole with the first.
            htmls = [richtext.from_text(answer.text) for answer in answers]
            htmls[0] = htmls[0] if richtext.is_plain(html) else html
        return [(replace(each, text=richtext.to_text(part)), part) for each, part in zip(answers, htmls, strict=True)]

    def _edited(self, row: StandardRow) -> tuple[StandardAnswer, str]:
        text, html = self._text_and_html(row)
        for stored, answer in zip(self._stored_rows(), self.start.rubric.standard_answers, strict=True):
            if replace(stored, html=row.html) == row:
                return replace(answer, text=text), html
        best_n = _number(row.best_n, _COUNT, _("The number of points that count must be a whole number."))
        points = tuple(map(_point, _used(row)))
        # Marks name the points that they tick by their text.
        if len({point.text for point in points}) < len(points):
            raise Refusal(_("Two scoring points of one standard answer have the same text."))
        return StandardAnswer(text=text, points=points, best_n=None if best_n is None else int(best_n)), html

    def _following_points(self, rubric: Rubric) -> Rubric:
        """Weights that add up to the question's old points, and not to its new ones, are scaled to the new."""
        old, new = self.start.max_score, self.basis.max_score

        def adds_up(answer: StandardAnswer, max_score: Decimal) -> bool:
            alone = replace(self.basis, max_score=max_score, rubric=replace(rubric, standard_answers=(answer,)))
            return RubricWarning.DOES_NOT_ADD_UP not in rubric_warnings(alone)

        stale = [each for each in rubric.standard_answers if adds_up(each, old) and not adds_up(each, new)]
        self.is_rescaled = bool(stale) and not self.is_new
        if not self.is_rescaled:
            return rubric
        scaled = rescaled(rubric, new / old)
        pairs = zip(rubric.standard_answers, scaled.standard_answers, strict=True)
        return replace(scaled, standard_answers=tuple(now if was in stale else was for was, now in pairs))


def _row(answer: StandardAnswer, html: str) -> StandardRow:
    points = [
        {
            "text": point.text,
            "weight": show_points(point.weight),
            "accepted": "\n".join(point.accepted),
            "forfeiting": "\n".join(point.forfeiting),
            "person_only": "on" if point.person_only else "",
        }
        for point in answer.points
    ]
    return StandardRow(html, str(answer.best_n or ""), points)


def _used(row: StandardRow) -> list[dict[str, str]]:
    return [point for point in row.points if any(map(point.get, ("text", "accepted", "forfeiting")))]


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
        person_only=bool(typed["person_only"]),
    )


def _number(typed: str, shape: re.Pattern[str], fault: str) -> Decimal | None:
    if typed and not shape.fullmatch(ascii_digits(typed)):
        raise Refusal(fault)
    return tidy(Decimal(ascii_digits(typed))) if typed else None
