"""A paper's rules for marking closed questions, as the settings of their keys."""

import re
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.papers.drafts import Draft
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import PartialCredit, QuestionType

_INCOMPLETE = re.compile(
    r"(?:少选|漏选|选对但选?不全|选不全|不完全|部分选对|部分正确|答不全|未选全)(?P<earns>[^;。)]{0,40})"
)
# What follows the words for an incomplete answer, up to the first thing that it is said to earn.
_EARNS = re.compile(
    r"(?P<none>不[得给计]分|无分|[零0] ?分)|(?P<each>每[个一项选对]|按比例|部分分|相应)"
    r"|一半|半分|减半|(?P<points>\d+(?:\.\d+)?) ?分"
)
_ANY_ORDER = re.compile(
    r"\(?(?:[两各]空)?(?:(?:顺序|次序|位置)(?:不限|可以?(?:颠倒|互换|调换|不同))|不[分计论](?:先后|顺序)+|可互换)\)?"
)


def with_key_rules(question: PaperQuestion, draft: Draft) -> PaperQuestion:
    """The rules may stand in its section's heading, in the paper or in the key, or with the question itself."""
    section = f"{draft.section.heading} {draft.section.instruction}" if draft.section else ""
    rules = half_width(f"{section} {draft.rules} {question.prompt}")
    if question.type is QuestionType.MULTIPLE:
        return replace(question, partial_credit=_partial_credit(rules, question.max_score, draft))
    if question.type is QuestionType.BLANK:
        return replace(question, any_order=bool(_ANY_ORDER.search(f"{rules} {half_width(draft.answer)}")))
    return question


def _partial_credit(rules: str, worth: Decimal | None, draft: Draft) -> PartialCredit:
    earns = next(filter(None, (_EARNS.search(rule["earns"]) for rule in _INCOMPLETE.finditer(rules))), None)
    if not earns or earns["none"]:
        return PartialCredit.NONE
    if earns["each"]:
        return PartialCredit.PROPORTIONAL
    if earns["points"] and worth and 2 * Decimal(earns["points"]) != worth:
        message = _(
            "The paper gives %(points)s for an incomplete answer. It was set to half, which is the nearest setting."
        )
        draft.doubts.append(message % {"points": earns["points"]})
    return PartialCredit.HALF
