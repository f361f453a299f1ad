"""The answer sheet's options."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from grading_site.exams.models import Question
from grading_site.scans.printing import SheetOptions
from grading_site.sheets.layout import MAX_DIGITS, MAX_LINES, SIZES, default_lines


class SheetForm(forms.Form):
    size = forms.ChoiceField(label=_("Paper size"), choices=[(size, size) for size in SIZES])
    digits = forms.IntegerField(
        label=_("Digits in a student number"),
        min_value=1,
        max_value=MAX_DIGITS,
        help_text=_("With fewer than the numbers have, students fill in their last digits. Letters are left out."),
    )
    two_sided = forms.BooleanField(label=_("Print on both sides"), required=False)

    def __init__(self, paper: Sequence[Question], usual: SheetOptions, data: Any) -> None:
        super().__init__(data, initial=vars(usual))
        self.open_questions = [question for question in paper if question.kind.is_open]
        for question in self.open_questions:
            self.fields[f"lines-{question.pk}"] = forms.IntegerField(
                min_value=1,
                max_value=MAX_LINES,
                required=False,
                initial=usual.lines.get(question.pk),
                widget=forms.NumberInput({"placeholder": default_lines(question.max_score)}),
            )

    def boxes(self) -> list[tuple[Question, forms.BoundField]]:
        return [(question, self[f"lines-{question.pk}"]) for question in self.open_questions]

    def options(self) -> SheetOptions:
        chosen = self.cleaned_data
        lines = {each.pk: count for each in self.open_questions if (count := chosen[f"lines-{each.pk}"])}
        return SheetOptions(size=chosen["size"], two_sided=chosen["two_sided"], digits=chosen["digits"], lines=lines)
