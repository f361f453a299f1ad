from django import forms
from django.utils.translation import gettext_lazy as _

from termsim_engine.chat import MAX_PARALLEL, MAX_TIMEOUT, Endpoint


class ConnectionForm(forms.Form):
    url = forms.CharField(
        label=_("Address of the API"),
        max_length=300,
        help_text=_("Any OpenAI-compatible server, such as http://localhost:11434/v1 or https://api.deepseek.com/v1."),
    )
    model = forms.CharField(label=_("Model's name"), max_length=200)
    key = forms.CharField(
        label=_("API key"),
        max_length=2000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is never shown again. Leave it empty to keep it; a new address needs it typed again."),
    )
    parallel = forms.IntegerField(
        label=_("Requests at once"), min_value=1, max_value=MAX_PARALLEL, initial=Endpoint.parallel
    )
    timeout = forms.IntegerField(
        label=_("Seconds to wait for a reply"), min_value=1, max_value=MAX_TIMEOUT, initial=Endpoint.timeout
    )
