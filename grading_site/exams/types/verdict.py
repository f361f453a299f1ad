"""True or false. An answer is stored as `true` or `false`."""

from django.utils.translation import gettext_lazy as _

from grading_site.exams.types.base import Choice, Kind
from grading_site.refusals import Refusal
from termsim_engine.scoring.choices import VerdictKey
from termsim_engine.scoring.rubric import Question

VERDICTS = {"true": _("True"), "false": _("False")}


class Verdict(Kind):
    templates = "verdict"
    is_picked = True

    def check(self, spec: Question) -> None:
        super().check(spec)
        if spec.key and spec.key.text.strip() and not VerdictKey(spec).right:
            raise Refusal(str(_("The key must be true or false.")))

    def choices(self, spec: Question, answer: str = "") -> list[Choice]:
        right, chosen = VerdictKey(spec).right, self.chosen(spec, answer)
        return [
            Choice(value=value, label=str(label), right=value in right, chosen=value in chosen)
            for value, label in VERDICTS.items()
        ]

    def chosen(self, spec: Question, answer: str) -> frozenset[str]:
        return VerdictKey(spec).read(answer) or frozenset()

    def readable_answer(self, text: str) -> str:
        return str(VERDICTS.get(text, text))
