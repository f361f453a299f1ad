"""What the marking pages post, and the answer list's query."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from grading_site.exams.models import Question
from grading_site.files.amounts import read_amount
from grading_site.filters import points as show_points
from grading_site.grading.desk.listing import Filters, Show
from grading_site.grading.marking import NewMark
from grading_site.grading.ticks import ticks_under
from grading_site.refusals import Refusal

MOST_DIGITS = 18


def read_id(text: str | None) -> int:
    if not (text and text.isascii() and text.isdecimal() and len(text) <= MOST_DIGITS):
        raise Refusal(_("The form was incomplete. Reload the page and try again."))
    return int(text)


def read_points(posted: QueryDict, question: Question) -> Decimal:
    """A button's mark wins over the box. Full-width digits and 。 are what an input method types."""
    points = read_amount((posted.get("quick") or posted.get("points", "")).strip())
    if points is None:
        raise Refusal(_("Give a mark from 0 to %(maximum)s.") % {"maximum": show_points(question.max_score)})
    return points


def read_mark(posted: QueryDict, question: Question, answer_id: int) -> NewMark:
    withdrawn = posted.get("action") == "withdraw"
    return NewMark(
        answer_id=answer_id,
        points=None if withdrawn else read_points(posted, question),
        replaces=read_id(posted["replaces"]) if posted.get("replaces") else None,  # type: ignore[arg-type]
        revision=read_id(posted.get("revision")),
        comment="" if withdrawn else posted.get("comment", ""),
        points_met=_read_ticks(posted, question) if posted.get("ticked") and not withdrawn else None,
    )


def _read_ticks(posted: QueryDict, question: Question) -> tuple[str, ...]:
    # A browser posts every line break as CRLF.
    ticked = ticks_under(question.rubric, [text.replace("\r\n", "\n") for text in posted.getlist("met")]) or ()
    points = (point.text for standard in question.rubric.spec.rubric.standard_answers for point in standard.points)
    return tuple(dict.fromkeys(text for text in points if text in ticked))


def read_members(boxes: list[str]) -> dict[int, int]:
    """Each box holds `id:revision` for one answer, or for several with the same text."""
    pairs = (pair.partition(":") for box in boxes for pair in box.split())
    return {read_id(pk): read_id(revision) for pk, _colon, revision in pairs}


class FilterForm(forms.Form):
    show = forms.ChoiceField(choices=Show.choices, required=False)
    point = forms.ChoiceField(required=False)
    score = forms.CharField(required=False, max_length=20)
    text = forms.CharField(required=False, max_length=200)

    def __init__(self, query: QueryDict, question: Question) -> None:
        super().__init__(query)
        self.points = [
            (f"{which}-{place}", Truncator(point.text).chars(24))
            for which, standard in enumerate(question.rubric.spec.rubric.standard_answers)
            for place, point in enumerate(standard.points)
            if not point.person_only
        ]
        choices = [(f"{key}-{outcome}", text) for key, text in self.points for outcome in ("met", "missed")]
        self.fields["point"] = forms.ChoiceField(choices=choices, required=False)

    def clean_score(self) -> Decimal | None:
        typed = self.cleaned_data["score"]
        if (score := read_amount(typed)) is None and typed:
            raise forms.ValidationError(_("The score to look for must be a number."))
        return score

    def filters(self) -> Filters:
        """Of a valid form."""
        given: dict[str, Any] = self.cleaned_data
        which, place, outcome = given["point"].split("-") if given["point"] else ("", "", "")
        point = (int(which), int(place)) if outcome else None
        return Filters(
            show=Show(given["show"]), score=given["score"], text=given["text"], point=point, met=outcome == "met"
        )
