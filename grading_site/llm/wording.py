"""What went wrong with a language model, in words. No model is imported, so the command line can use this too."""

from django.utils.translation import gettext_lazy as _

from termsim_engine.chat import Failure

FAILURES = {
    Failure.NOT_SET_UP: _("This language model is not set up, or no longer."),
    Failure.UNREACHABLE: _("The language model's server could not be reached, or reported an error."),
    Failure.TIMEOUT: _("The language model took too long to reply."),
    Failure.BUSY: _("The language model's server is busy, or has limited the rate of requests."),
    Failure.DENIED: _("The language model's server did not accept the key, or the account has no credit."),
    Failure.NOT_FOUND: _("The language model's server knows no such address or model. An address often ends in /v1."),
    Failure.REJECTED: _(
        "The language model's server rejected the request. The model's name may be wrong, or the text too long."
    ),
    Failure.TOO_LONG: _("The text is too long to send to the language model."),
    Failure.NONSENSE: _("The language model's reply could not be used."),
}
