"""What the editor asks besides the question itself."""

from hashlib import sha256
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from grading_site.exams.limits import MAX_TEXT_CHARS
from grading_site.exams.models import Exam, Material, Question, Section
from grading_site.exams.questions import MAX_LABEL_CHARS
from grading_site.exams.slots import Moves, slots
from grading_site.exams.structure import full_structure
from grading_site.exams.types import kind_of
from termsim_engine.scoring import rubric as engine


def place_name(holder: Section | Material | None) -> str:
    return f"{holder._meta.model_name}-{holder.pk}" if holder else ""


def placing_of(question: Question) -> dict[str, str]:
    return {"place": place_name(question.material or question.section), "label": question.custom_label}


class DetailsForm(forms.Form):
    """`version` is the one that the teacher is looking at."""

    explanation = forms.CharField(
        label=_("Explanation"),
        required=False,
        max_length=MAX_TEXT_CHARS,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Optional. Students see it once scores are released."),
    )
    label = forms.CharField(
        label=_("Number"),
        required=False,
        max_length=MAX_LABEL_CHARS,
        show_hidden_initial=True,
        help_text=_("Leave it empty to number the question automatically."),
    )
    place = forms.ChoiceField(label=_("Section or material"), required=False, show_hidden_initial=True)
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, exam: Exam, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.holders: dict[str, Section | Material | None] = {}
        choices = []
        for contents in full_structure(exam, exam.paper()):
            self.holders[place_name(contents.section)] = contents.section
            choices.append((place_name(contents.section), str(contents.section or _("No section"))))
            for block in contents.blocks:
                if block.material:
                    self.holders[place_name(block.material)] = block.material
                    name = _("Question %(number)s") % {"number": block.label} if block.label else _("Material")
                    choices.append((place_name(block.material), f"\u3000{name} {block.material}"))
        self.fields["place"].choices = choices  # type: ignore[attr-defined]

    def clean_explanation(self) -> str:
        return self.cleaned_data["explanation"].replace("\r\n", "\n")

    @property
    def holder(self) -> Section | Material | None:
        return self.holders.get(self["place"].value())

    @property
    def material(self) -> Material | None:
        return self.holder if isinstance(self.holder, Material) else None


class MovesForm(forms.Form):
    """Asks where the answers to each old option or blank belong. `asked` ties the reply to the slots that it is for."""

    asked = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, old: engine.Question, new: engine.Question, likely: Moves) -> None:
        asked = sha256(repr((slots(old), slots(new))).encode()).hexdigest()
        super().__init__(data if data.get("asked") == asked else None, initial={"asked": asked})
        choices = [
            *((index, label[:80]) for index, label in enumerate(kind_of(new.type).slot_labels(new))),
            ("", _("Removed")),
        ]
        for index, (label, now) in enumerate(zip(kind_of(old.type).slot_labels(old), likely, strict=True)):
            self.fields[f"move_{index}"] = forms.TypedChoiceField(
                label=label[:80], choices=choices, initial=now, coerce=int, empty_value=None, required=False
            )

    def moves(self) -> Moves:
        return [self.cleaned_data[field.name] for field in self.visible_fields()]
