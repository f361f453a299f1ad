"""The open question's fields. A standard answer with no rows of scoring points is drafted from its text."""

import re
from collections.abc import Sequence
from dataclasses import replace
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
from grading_site.exams.types.forms import KeyForm, NumberField, text_and_html
from grading_site.exams.types.rubric_rows import LIMIT_FIELDS, POINT_FIELDS, StandardRow, read_cap
from grading_site.files.rubric_edits import rescaled
from grading_site.filters import points as show_points
from grading_site.refusals import Refusal
from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.drafting import RubricWarning, draft_rubric, rubric_warnings
from termsim_engine.scoring.rubric import Method, Question, Rubric, ScoringPoint, StandardAnswer

_OR = re.compile(r"<p>\s*(?:或者?|OR)[:：]?\s*</p>")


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
            if point in map(str, range(len(row.points))):
                row.remove_point(int(point))
        elif verb == "edit_points" and row:
            cap = self._draft(row).cap
            self.cap_text = self.cap_text or ("" if cap is None else show_points(cap))
            drafted = [StandardRow.of(answer, html) for answer, html in self._drafted(row)]
            self.rows[int(place) : int(place) + 1] = drafted or [StandardRow(row.html, points=[{"weight": "1"}])]
        elif verb == "redraft" and row:
            self.rows[int(place)] = StandardRow(row.html)
        elif verb != "show":
            raise Refusal(_("The rubric has no room for that, or the page is out of date."))

    def pin_points(self) -> None:
        """Give every standard answer its rows of points, so that they no longer follow its text."""
        self.rows = self._stored_rows() or [StandardRow()]

    def question(self) -> Question:
        if len(self.rows) > MAX_STANDARD_ANSWERS:
            raise Refusal(_("The rubric has no room for that, or the page is out of date."))
        found = [each for row in self.rows for each in ([self._edited(row)] if row.used else self._drafted(row))]
        cap = read_cap(self.cap_text)
        if cap == 0:
            raise Refusal(_("With a cap of 0 nobody could score. Leave it empty for no cap."))
        method = Method(self.cleaned_data["method"] or Method.POINTS)
        if method is Method.PAPER and not all(answer.text for answer, _html in found):
            raise Refusal(_("Sentence matching reads the standard answer's text, so write it out."))
        rubric = Rubric(standard_answers=tuple(answer for answer, _html in found), cap=cap or self._drafted_cap())
        rubric = replace(rubric, confirmed=self.start.rubric.confirmed and _texts(rubric) == _texts(self.start.rubric))
        return replace(
            self.basis,
            rubric=self._following_points(rubric),
            method=method,
            step=self._step,
            html=replace(self.basis.html, standard_answers=tuple(html for _answer, html in found)),
        )

    @cached_property
    def _step(self) -> Decimal:
        """As typed, or as it was while what is typed is faulty."""
        try:
            return tidy(self.fields["step"].clean(self["step"].value()) or self.start.step)
        except forms.ValidationError:
            return self.start.step

    def _typed_rows(self) -> list[StandardRow]:
        def typed(name: str) -> str:
            return str(self.data.get(self.add_prefix(name), "")).replace("\r\n", "\n").strip()

        def prefixes(stem: str, field: str = "text") -> list[str]:
            numbered = (f"{stem}{at}-" for at in count())
            return list(takewhile(lambda prefix: self.add_prefix(prefix + field) in self.data, numbered))

        def limits(s: str) -> list[dict[str, str]]:
            rows = ({name: typed(each + name) for name in LIMIT_FIELDS} for each in prefixes(f"{s}l", "points"))
            return [row for row in rows if any(row.values())]

        return [
            StandardRow(
                typed(f"{s}text"),
                typed(f"{s}best_n"),
                [{name: typed(p + name) for name in POINT_FIELDS} for p in prefixes(f"{s}p")],
                limits(s),
                typed(f"{s}notes"),
                typed(f"{s}open_ended"),
            )
            for s in prefixes("s")
        ]

    def _stored_rows(self) -> list[StandardRow]:
        return list(map(StandardRow.of, self.start.rubric.standard_answers, self.start.html.standard_answers))

    def _starting_rows(self) -> list[StandardRow]:
        """Points that nobody has edited go on following their text."""

        def starting(row: StandardRow, answer: StandardAnswer) -> StandardRow:
            draft = draft_rubric(self.start.prompt, answer.text, self.start.max_score, self.start.step)
            is_drafted = [replace(each, text=answer.text) for each in draft.standard_answers] == [answer]
            return StandardRow(row.html) if is_drafted and draft.cap in (None, self.start.rubric.cap) else row

        return list(map(starting, self._stored_rows(), self.start.rubric.standard_answers))

    def _text_and_html(self, row: StandardRow) -> tuple[str, str]:
        texts = [answer.text for answer in self.start.rubric.standard_answers]
        text, html = text_and_html(row.html, texts, self.start.html.standard_answers)
        checked_text(text, _("Standard answer"), longest=MAX_TEXT_CHARS, required=False)
        return text, html

    def _draft(self, row: StandardRow) -> Rubric:
        return draft_rubric(self.basis.prompt, self._text_and_html(row)[0], self.basis.max_score, self._step)

    def _drafted_cap(self) -> Decimal | None:
        return next((cap for row in self.rows if not row.used and (cap := self._draft(row).cap)), None)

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
        return row.answer(text), html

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


def _texts(rubric: Rubric) -> list[str]:
    return [point.text for answer in rubric.standard_answers for point in answer.points]
