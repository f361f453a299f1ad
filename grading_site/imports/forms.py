"""The forms that take a file."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from grading_site.accounts.models import Course
from grading_site.files.limits import MAX_FILE_BYTES, check_size
from grading_site.files.values import BadFile
from grading_site.imports.models import Upload
from grading_site.imports.uploads import File

HINTS = {
    Upload.Kind.SCORES: _("Excel or CSV: an export from Xuexitong or Rain Classroom, or a sheet of your own."),
    Upload.Kind.PAPER: _("Word, PDF, Excel, text, Moodle XML or GIFT, with its keys and standard answers."),
    Upload.Kind.ROSTER: _("Excel or CSV, as the registrar gives it. Only student numbers and names are kept."),
    Upload.Kind.RESPONSES: _(
        "Excel or CSV: an export from Wenjuanxing or Moodle, or a row for each answer. Your marks in it are kept, "
        "and may come alone, under 学号, 第1题得分, 第2题得分… "
        "Or a zip of students' Word files, named with their numbers or names."
    ),
}


class WholeFile(forms.FileField):
    """The page checks the size too, to save the teacher the wait."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        message = format_lazy(_("This file is larger than {size} MB."), size=MAX_FILE_BYTES // 2**20)
        return {"data-most-bytes": MAX_FILE_BYTES, "data-too-large": message}

    def clean(self, data: Any, initial: Any = None) -> File | None:
        sent: UploadedFile | None = super().clean(data, initial)
        if sent is None:
            return None
        try:
            check_size(sent.size or 0)
        except BadFile as fault:
            raise forms.ValidationError(str(fault)) from fault
        return File(sent.name or "", sent.read())


class FileForm(forms.Form):
    """A paper or a roster may be pasted instead."""

    file = WholeFile(label=_("File"), required=False)
    text = forms.CharField(
        label=_("Or paste the text"), required=False, strip=False, widget=forms.Textarea({"rows": 6})
    )
    answers = WholeFile(label=_("Its keys and standard answers, if they are in another file"), required=False)

    def __init__(self, kind: Upload.Kind, *args: Any) -> None:
        super().__init__(*args)
        self.fields["file"].help_text = HINTS[kind]
        if kind != Upload.Kind.PAPER:
            del self.fields["answers"]
        if kind == Upload.Kind.RESPONSES:
            self.fields["file"].required = True
            del self.fields["text"]

    def clean(self) -> None:
        if self.errors:
            return
        text = self.cleaned_data.get("text", "")
        if bool(text.strip()) == bool(self.cleaned_data["file"]):
            raise forms.ValidationError(gettext("Either choose a file or paste the text."))
        if text.strip():
            self.cleaned_data["file"] = File(gettext("Pasted text"), text.encode("utf-8-sig"))

    @property
    def chosen_files(self) -> list[File]:
        return [file for name in ("file", "answers") if (file := self.cleaned_data.get(name))]


class QuickForm(forms.Form):
    paper = WholeFile(label=_("The paper"), help_text=HINTS[Upload.Kind.PAPER])
    responses = WholeFile(label=_("The answers"), help_text=HINTS[Upload.Kind.RESPONSES])
    course = forms.ModelChoiceField(
        Course.objects.none(), label=_("Course"), required=False, empty_label=_("A new course")
    )
    course_name = forms.CharField(
        label=_("Name of the new course"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": _("My course")}),
    )

    def __init__(self, courses: QuerySet[Course], *args: Any) -> None:
        super().__init__(*args)
        field = self.fields["course"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = courses.order_by("-created_at")
        if not courses.exists():
            del self.fields["course"]

    @property
    def chosen_course(self) -> Course | str:
        return self.cleaned_data.get("course") or self.cleaned_data["course_name"] or gettext("My course")
