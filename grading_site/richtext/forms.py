"""A form field for rich text, with its editor."""

from typing import Any

from django import forms

from grading_site.refusals import Refusal
from grading_site.richtext.cleaning import clean


class RichTextWidget(forms.Textarea):
    """A textarea that becomes an editor on any page that includes `richtext/editor.html`."""

    def __init__(self, attrs: dict[str, Any] | None = None, *, compact: bool = False) -> None:
        super().__init__({"data-rich": "compact" if compact else "", "rows": 1 if compact else 3, **(attrs or {})})

    def use_required_attribute(self, initial: Any) -> bool:
        # A browser cannot point to a hidden textarea, so it would refuse the form without a word.
        return False


class RichTextField(forms.CharField):
    """Cleans to the stored HTML. `compact` starts one line high, for options."""

    def __init__(self, *, compact: bool = False, **options: Any) -> None:
        options.setdefault("widget", RichTextWidget(compact=compact))
        super().__init__(**options)

    def to_python(self, value: Any) -> str:
        try:
            return clean(super().to_python(value) or "")
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal), code="invalid") from refusal
