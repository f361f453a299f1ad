"""The forms about a whole exam, its sections and its materials."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.access import current_courses
from grading_site.accounts.classes import class_label
from grading_site.accounts.models import Course, User
from grading_site.exams.actions import MAX_MINUTES, classes_on_offer
from grading_site.exams.models import Exam
from grading_site.exams.sections import MAX_HEADING_CHARS
from grading_site.files.limits import MAX_INSTRUCTION_CHARS
from grading_site.richtext.forms import RichTextField


def _moment(label: Any, help_text: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local", "max": "2999-12-31T23:59"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, required=False, widget=widget, help_text=help_text)


class NewExamForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    homework = forms.BooleanField(
        label=_("This is homework"),
        required=False,
        help_text=_("It has a due date and no clock. Late work is accepted, and you can return work for another try."),
    )


class SettingsForm(NewExamForm):
    instructions = forms.CharField(
        label=_("Instructions"), required=False, max_length=10_000, widget=forms.Textarea({"rows": 3})
    )
    classes = forms.MultipleChoiceField(
        label=_("Only for these classes"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "None ticked: everyone. Other students neither see it nor count as absent, unless they have begun."
        ),
    )
    opens_at = _moment(_("Opens"), _("Empty: as soon as it is published."))
    due_at = _moment(_("Due"), _("Work that is handed in later is accepted, and marked late."))
    closes_at = _moment(_("Closes"), _("Empty: it stays open until you release the scores."))
    time_limit = forms.IntegerField(
        label=_("Time limit in minutes"),
        required=False,
        min_value=1,
        max_value=MAX_MINUTES,
        help_text=_("Counted from when each student starts, and never past the closing time. Empty: no limit."),
    )
    takes_photos = forms.BooleanField(
        label=_("Students may attach photos to open questions"),
        required=False,
        help_text=_("For working, drawings and long answers written by hand. You see the photos at the desk."),
    )
    shuffles_questions = forms.BooleanField(
        label=_("Shuffle the questions"),
        required=False,
        help_text=_(
            "Each student gets their own order within each section. "
            "Cloze passages, questions that name one another and sections with a choice stay as they are."
        ),
    )
    shuffles_options = forms.BooleanField(
        label=_("Shuffle the options"),
        required=False,
        help_text=_(
            "Options such as “all of the above” or “A and B” stay in place. "
            "Keys, reports and printed papers keep your own order."
        ),
    )

    def __init__(self, exam: Exam, data: Any) -> None:
        initial = {name: getattr(exam, name) for name in self.base_fields}
        for name in ("opens_at", "due_at", "closes_at"):
            initial[name] = initial[name] and timezone.localtime(initial[name]).replace(second=0, microsecond=0)
        super().__init__(data, initial=initial)
        del self.fields["time_limit" if exam.homework else "due_at"]
        if exam.homework:
            self.fields["closes_at"].label = _("Late work until")
            del self.fields["shuffles_questions"], self.fields["shuffles_options"]
        if len(offered := classes_on_offer(exam)) > 1 or exam.classes:
            self.fields["classes"].choices = [(name, class_label(name)) for name in offered]  # type: ignore[attr-defined]
        else:
            del self.fields["classes"]
        # A page left open must not undo a later change, such as extra time, to a field that was not touched.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class CopyForm(NewExamForm):
    homework = None  # type: ignore[assignment]
    course = forms.ModelChoiceField(Course.objects.none(), label=_("Copy into"), empty_label=None)

    def __init__(self, exam: Exam, teacher: User, data: Any) -> None:
        title = _("%(title)s (copy)") % {"title": exam.title[:190]}
        super().__init__(data, initial={"title": title, "course": exam.course})
        self.fields["course"].queryset = current_courses(teacher).order_by("-pk")  # type: ignore[attr-defined]


class SectionForm(forms.Form):
    heading = forms.CharField(
        label=_("Heading"),
        max_length=MAX_HEADING_CHARS,
        widget=forms.TextInput({"placeholder": _("II. Define these terms"), "autofocus": True}),
    )
    instruction = forms.CharField(
        label=_("Instructions"), required=False, max_length=MAX_INSTRUCTION_CHARS, widget=forms.Textarea({"rows": 2})
    )
    choose = forms.IntegerField(
        label=_("How many of its questions to answer"),
        required=False,
        min_value=1,
        widget=forms.NumberInput({"placeholder": _("All of them")}),
        help_text=_(
            "A question with parts is one question. If a student answers more, the first ones in the paper count."
        ),
    )
    restarts_numbering = forms.BooleanField(label=_("Number its questions from 1"), required=False)


class MaterialForm(forms.Form):
    html = RichTextField(
        label=_("Material"),
        required=False,
        help_text=_("A passage, poem, case or table. It is shown once, and students may quote it in their answers."),
    )
    compound = forms.BooleanField(
        label=_("The questions under it are parts of one question, numbered (1), (2)…"), required=False
    )
    based_on = forms.IntegerField(required=False, widget=forms.HiddenInput)
