"""The question editor's form: between what is typed and a question as the engine grades it."""

from dataclasses import replace
from decimal import Decimal
from hashlib import sha256
from string import ascii_uppercase
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from grading_site.exams import specs
from grading_site.exams.models import Question
from grading_site.exams.papers import Item, Option
from grading_site.exams.slots import Moves, slots
from grading_site.exams.types import kind_of
from grading_site.files.rubric_edits import edited_rubric, standard_text
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.rubric import Key, PartialCredit, QuestionType, Rubric

KEY_FIELDS = ("type", "right", "partial_credit", "verdict", "blanks", "any_order", "tolerance", "standard_answer")
PARTIAL_CREDIT = {
    PartialCredit.NONE.value: _("No points"),
    PartialCredit.HALF.value: _("Half the points"),
    PartialCredit.PROPORTIONAL.value: _("A share for each right option"),
}
OPTIONS_OFFERED = 4


class Text(forms.CharField):
    def __init__(self, label: Any, *, rows: int, help_text: Any = "") -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(
            label=label, required=False, max_length=specs.MAX_TEXT_CHARS, widget=widget, help_text=help_text
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Several(forms.Field):
    """Every value sent under one name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return [text.replace("\r\n", "\n").strip() for text in value or ()]


def _amount(label: Any, help_text: Any = "") -> forms.DecimalField:
    limits: dict[str, Any] = {"min_value": Decimal("0.01"), "max_value": specs.MAX_SCORE, "decimal_places": 2}
    return forms.DecimalField(label=label, help_text=help_text, widget=forms.NumberInput({"step": "any"}), **limits)


class QuestionForm(forms.Form):
    """With `key_fixed`, the type and the key stay as they are, but blanks can still be added, moved and removed."""

    type = forms.ChoiceField(label=_("Type"), choices=Question.Type.choices, widget=forms.RadioSelect)
    prompt = Text(_("Question text"), rows=3)
    options = Several(required=False)
    right = Several(required=False)
    partial_credit = forms.ChoiceField(
        label=_("If only some of the right options are chosen"),
        choices=PARTIAL_CREDIT.items(),
        required=False,
        help_text=_("A wrong option always scores 0."),
    )
    verdict = forms.ChoiceField(
        label=_("Key"), choices=[("true", _("True")), ("false", _("False"))], required=False, widget=forms.RadioSelect
    )
    blanks = Text(
        _("Key"), rows=3, help_text=_("One blank a line. Put | between wordings that are all right: 二氧化碳|CO2")
    )
    any_order = forms.BooleanField(label=_("The blanks may be filled in any order"), required=False)
    tolerance = forms.DecimalField(
        label=_("Tolerance for numbers"),
        min_value=0,
        max_digits=20,
        required=False,
        help_text=_("With 0.05, a key of 9.8 accepts 9.75 to 9.85."),
    )
    standard_answer = Text(
        _("Standard answer"),
        rows=5,
        help_text=_(
            "Write it as usual; it is cut into scoring points, which you can then edit. "
            "Part different right answers with a line that holds only 或."
        ),
    )
    max_score = _amount(_("Points"))
    step = _amount(_("Step"), _("The machine's grades are multiples of this."))
    explanation = Text(_("Explanation"), rows=2, help_text=_("Optional. Students see it once scores are released."))
    based_on = forms.IntegerField(required=False, widget=forms.HiddenInput)
    key_fixed = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, files: Any, *, initial: dict[str, Any], old: engine.Question | None = None) -> None:
        super().__init__(data, files, initial=initial)
        self.old = old
        self.has_fixed_key = bool(old and self["key_fixed"].value())
        for name in KEY_FIELDS:
            self.fields[name].disabled = self.has_fixed_key
        if old and old.type is QuestionType.BLANK:
            self.fields["blanks"].disabled = False

    def option_rows(self) -> list[Option]:
        texts, right = self["options"].value() or [], self["right"].value() or []
        keyed = (place for place, letter in enumerate(ascii_uppercase, 1) if letter in right)
        padded = [*texts, *[""] * (max([OPTIONS_OFFERED, *keyed]) - len(texts))]
        lettered = zip(ascii_uppercase, padded, strict=False)
        return [Option(letter=letter, text=text, right=letter in right) for letter, text in lettered]

    def clean(self) -> None:
        typed = self.cleaned_data
        illustrated = self.old and not self.old.prompt
        if typed.get("prompt") == "" and not illustrated:
            self.add_error("prompt", _("Write the question, or add a picture of it."))
        # A paper sat elsewhere may have only the letters of its key.
        if typed.get("type") in specs.CHOICES and not self._keeps_bare_key():
            self._close_up_options()

    def _close_up_options(self) -> None:
        """Emptying an option removes it, and the key follows the others to their new letters."""
        typed = self.cleaned_data
        filled = [letter for letter, text in zip(ascii_uppercase, typed["options"], strict=False) if text]
        if len(filled) < 2:
            self.add_error("options", _("Give at least two options."))
        elif self.has_fixed_key:
            return
        elif not set(typed["right"]) <= set(filled):
            self.add_error("options", _("An option that is ticked as right is empty."))
        else:
            typed["right"] = [ascii_uppercase[filled.index(letter)] for letter in typed["right"]]

    def spec(self) -> engine.Question:
        typed, kind = self.cleaned_data, QuestionType(self.cleaned_data["type"])
        max_score = tidy(typed["max_score"])
        old = self.old or engine.Question(type=kind, prompt=typed["prompt"], max_score=max_score)
        rubric = Rubric()
        if kind is QuestionType.OPEN:
            text = typed["standard_answer"]
            rubric = edited_rubric(old, prompt=typed["prompt"], text=text, max_score=max_score)
        unlisted = old.options if kind is old.type else ()
        return replace(
            old,
            type=kind,
            prompt=typed["prompt"],
            max_score=max_score,
            step=tidy(typed["step"]),
            options=tuple(filter(None, typed["options"])) if kind in specs.CHOICES else unlisted,
            key=self._key(kind) if self.key_changes() or not self.old else old.key,
            rubric=rubric,
        )

    def key_changes(self) -> set[str]:
        return {name for name in KEY_FIELDS if _plain(self.cleaned_data[name]) != _plain(self.initial.get(name))}

    def _keeps_bare_key(self) -> bool:
        old = self.old
        return bool(old and old.type in specs.CHOICES and not old.options and not any(self.cleaned_data["options"]))

    def _key(self, kind: QuestionType) -> Key | None:
        typed = self.cleaned_data
        letters = "".join(sorted(set(typed["right"])))
        match kind:
            case QuestionType.SINGLE:
                key = Key(text=letters)
            case QuestionType.MULTIPLE:
                key = Key(text=letters, partial_credit=PartialCredit(typed["partial_credit"] or PartialCredit.NONE))
            case QuestionType.TRUE_FALSE:
                key = Key(text=typed["verdict"])
            case QuestionType.BLANK:
                lines = "\n".join(filter(None, map(str.strip, typed["blanks"].replace("｜", "|").splitlines())))
                key = Key(text=lines, any_order=typed["any_order"], tolerance=typed["tolerance"] or Decimal(0))
            case QuestionType.OPEN:
                return None
        return key if key.text else None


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


def _plain(value: object) -> object:
    """Every way of leaving a field empty is the same."""
    return None if not value or value == PartialCredit.NONE else value


def initial_of(question: Question) -> dict[str, Any]:
    item = Item(question)
    spec, key = item.spec, item.spec.key or Key(text="")
    return {
        "type": spec.type.value,
        "prompt": spec.prompt,
        "options": list(spec.options) if spec.type in specs.CHOICES else [],
        "right": list(item.letters),
        "partial_credit": key.partial_credit.value,
        "verdict": "" if item.verdict is None else str(item.verdict).lower(),
        "blanks": "\n".join(item.blanks),
        "any_order": key.any_order,
        "tolerance": key.tolerance or None,
        "standard_answer": standard_text(spec.rubric),
        "max_score": tidy(spec.max_score),
        "step": spec.step,
        "explanation": question.rubric.explanation,
        "based_on": question.rubric.number,
    }
