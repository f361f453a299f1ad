"""A paper's rules for marking closed questions, as the settings of their keys."""

import re
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.papers.drafts import Draft
from grading_site.files.text import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.rubric import PartialCredit, QuestionType

_INCOMPLETE = re.compile(
    r"(?:少选|漏选|选对但选?不全|选不全|不完全|部分选对|部分正确|答不全|未选全"
    r"|(?=每选对[一1]?[个项](?!小?题)))(?P<earns>[^;。)]{0,40})"
)
_NUMERALS = {"一": "1", "二": "2", "两": "2", "三": "3", "四": "4"}
_AMOUNT = rf"\d{{1,3}}(?:\.\d+)?|[{''.join(_NUMERALS)}]"
# What follows the words for an incomplete answer, up to the first thing that it is said to earn.
_EARNS = re.compile(
    r"(?P<none>不[得给计]分|无分|[零0] ?分)|(?P<share>按比例|部分分|相应)|一半|半分|减半"
    rf"|(?P<each>每[个一项选对])(?:[^,]*?(?P<each_points>{_AMOUNT}) ?分)?|(?P<points>{_AMOUNT}) ?分"
)
_COMPLETE = re.compile(r"全部?选?对的?得 ?([1-9]\d?(?:\.\d)?) ?分")
_ANY_ORDER = re.compile(
    r"\(?(?:[两各]空)?(?:(?:顺序|次序|位置)(?:不限|可以?(?:颠倒|互换|调换|不同))|不[分计论](?:先后|顺序)+|可互换)\)?"
)


def with_key_rules(question: PaperQuestion, draft: Draft) -> PaperQuestion:
    """The rules may stand in its section's heading, in the paper or in the key, or with the question itself."""
    section = f"{draft.section.heading} {draft.section.instruction}" if draft.section else ""
    rules = half_width(f"{section} {draft.rules} {question.prompt}")
    if question.type is QuestionType.MULTIPLE:
        if question.max_score is None and (full := _COMPLETE.search(rules)):
            question = replace(question, max_score=Decimal(full[1]))
        credit, points = _partial_credit(rules, question.max_score, draft)
        return replace(question, partial_credit=credit, partial_points=points)
    if question.type is QuestionType.BLANK:
        return replace(question, any_order=bool(_ANY_ORDER.search(f"{rules} {half_width(draft.answer)}")))
    return question


def _partial_credit(rules: str, worth: Decimal | None, draft: Draft) -> tuple[PartialCredit, Decimal]:
    earns = next(filter(None, (_EARNS.search(rule["earns"]) for rule in _INCOMPLETE.finditer(rules))), None)
    if not earns or earns["none"]:
        return PartialCredit.NONE, Decimal(0)
    nearest = PartialCredit.PROPORTIONAL if earns["each"] or earns["share"] else PartialCredit.HALF
    if not (written := earns["points"] or earns["each_points"]):
        return nearest, Decimal(0)
    points = tidy(Decimal(_NUMERALS.get(written, written)))
    if "扣" in earns.string[: earns.end()] or not points or (worth and points >= worth):
        draft.doubts.append(_("Its rule for an incomplete answer could not be set exactly. Check the key's setting."))
        return nearest, Decimal(0)
    return PartialCredit.PER_OPTION if earns["each"] else PartialCredit.FIXED, points
