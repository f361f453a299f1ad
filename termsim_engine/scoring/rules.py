"""What an instruction to markers means. One that has any condition not foreseen here is not understood at all."""

import re
from dataclasses import dataclass
from decimal import Decimal

from termsim_engine.scoring.instructions import POINTS, QUOTED, amount
from termsim_engine.text.wordlists import word_rows

_COUNTS = {
    **{word: count for count, word in enumerate("一二三四五六七八九十", 1)},
    **{row[0]: count for count, row in enumerate(word_rows("number_words")) if count},
    "两": 2,
    "兩": 2,
}
_COUNT = rf"(?P<count>[1-9１-９]\d?|{'|'.join(_COUNTS)})"
_ITEM = r"\s*(?:个?要点|个?方面|小点|[点點条條项項个個种種处层])"
_SCOPE = r"(?P<scope>.{0,8}?)(?:部分|中)?[,，:：]?"
_WHOLE = re.compile(rf"(?:[本全该此整]小?题|以上|上述|其余|其他|总分|累计|要点|共?[一二两三四五六七八九十\d]{_ITEM})*")
_NOTHING = r"(?:不[能予可]?[得给计记]分|不[给得]|[得给计记判按为]?[0零]分(?:处理)?)"
_WRITES = r"(?:回?答|写|说|填|译)[出成为作到了]?"
_MOST = r"(?:最多|最高|至多|不得?超过|不高于)(?:不超过|只?[能可]?[得给计])?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_EACH = _pattern(
    rf"{_SCOPE}(?:每(?:[答写列举][对出]?)?[一1]?(?:{_ITEM}\w{{0,2}}?|问|小题|句|空)?|各)[,，]?[可得给计各]*\s*{POINTS}"
)
_EACH_IN_ENGLISH = _pattern(rf"(?P<scope>)(?:award )?{POINTS} (?:for )?each(?: \w+){{0,2}}")
_COUNTED = _pattern(
    rf"{_SCOPE}(?:只[要需]|能|至少)?(?:任[答选選写举意]|回?答|写|列|举)?[答写出对到举其中任意以上述的]{{0,8}}\s*{_COUNT}{_ITEM}"
    rf"(?:\w\w)??(?:[及或]?以上)?的?[,，]?[即就均便可]*(?:[得给计]?(?:满分|分|\s*{POINTS}))?"
)
_COUNTED_IN_ENGLISH = _pattern(rf"(?P<scope>)any {_COUNT}(?: of (?:these|the following|the above))?(?: for {POINTS})?")
_TOTAL = _pattern(
    rf"{_SCOPE}(?:(?P<most>{_MOST}|[给得答]?满|max(?:imum)?(?: of)?)"
    rf"|共计?|[总合]计|满分为?|[占得给计])?\s*{POINTS}(?:为止)?"
)
_WRONG_CONCLUSION = _pattern(
    r"[若如凡]?果?(?:(?:判断|结论|观点|定性|立场|表态)(?:[答写判]?错误?了?|有误|不正确|不对|相反)|判错|错判)[的者]?[,，]?则?"
    rf"(?:[本全该此整]小?题|理由|后面|即使[^,，]{{1,10}}[,，]?)?(?:[均也都]|一律)?{_NOTHING}"
)
_NAMED = _pattern(
    rf"(?P<before>[^“\"「‘]{{0,12}}?)(?P<named>(?:{QUOTED}[、或和]?)+|(?:(?<=[答成])|(?<=只写))[^,，“”未没不]{{2,20}}?)"
    rf"(?P<after>(?:[,，而但等之的者]|[未没不无][^,，]{{1,10}}?|[类套]\w{{1,2}}?)*)"
    r"(?P<scope>[本全该此整]小?[题点项问空]|第.{1,3}[点问条]|每点|\w\w部分)?"
    rf"(?:(?P<nothing>[均都]?{_NOTHING})|(?:{_MOST}|只?[能可]?[得给计]){POINTS}"
    r"|(?P<accepted>(?:[也亦均皆都]|同样)(?:可以?|对|正确|算对|可?[给得]分)|可?[给得]分))"
)
_HEADINGS_ONLY = _pattern(rf"[只仅](?:{_WRITES}|列出?)(?:名称|要点|小?标题)[^每]{{0,12}}每[点条项]只?[得给]?{POINTS}")
_CAP_IF = _pattern(rf"(?P<condition>.{{2,40}}?)[的者]?[,，]?则?(?:[本全该此整]题|总分|得分)?{_MOST}{POINTS}")
_LACKING = re.compile(
    r"(?:未能?|没有?|不|无|缺少?|脱离)(?:答出?|写出?|结合|联系|提[到及]|指出|进行|作出?)?(?P<scope>[^,，]+)$"
)
_ONLY = re.compile(rf"[若如]?果?[只仅](?:{_WRITES}|有)(?P<scope>[^,，]+)")
_LENIENCE = re.compile("(?:意思?|大意|语意)(?:对|相近|正确|相同|接近|符合)(?:即可|均可|即?可?[给得]分)|下同")
_ASKED = _pattern(
    rf"(?:[写说举答列给]出|列举|至少|任[举选写答]){_COUNT}{_ITEM}"
    rf"|(?:name|list|give|state) (?:at least |any )?{_COUNT.replace('count', 'english')}\b"
)
_LONGEST = 120


@dataclass(frozen=True, kw_only=True)
class Allotment:
    """How the items that `scope` names are weighed: 每点2分, 措施任答两点, 理由5分. A `total` may be only a `cap`."""

    scope: str
    each: Decimal | None = None
    best: int | None = None
    total: Decimal | None = None
    is_cap: bool = False


@dataclass(frozen=True, kw_only=True)
class NamedAnswer:
    """What some wordings earn: in full if `earns` is None. They are `incomplete` rather than wrong after 只答."""

    scope: str
    wordings: tuple[str, ...]
    earns: Decimal | None
    incomplete: bool


@dataclass(frozen=True)
class HeadingsOnly:
    """An item's name without its explanation earns this."""

    earns: Decimal


@dataclass(frozen=True, kw_only=True)
class ConditionalCap:
    """The most for an answer that lacks what `scope` names or, with `only`, lacks all else."""

    scope: str
    only: bool
    cap: Decimal


class WrongConclusion:
    """A wrong verdict or conclusion forfeits the question."""


class Lenience:
    """Other words will do, as they always do."""


Rule = Allotment | NamedAnswer | HeadingsOnly | ConditionalCap | WrongConclusion | Lenience


def read_rules(text: str, max_score: Decimal) -> list[Rule]:
    """The ways to understand an instruction, likeliest first. Whether a scope names anything decides among them."""
    if len(text) > _LONGEST:
        return []
    if _LENIENCE.fullmatch(text):
        return [Lenience()]
    if _WRONG_CONCLUSION.fullmatch(text):
        return [WrongConclusion()]
    if found := _HEADINGS_ONLY.fullmatch(text):
        return [HeadingsOnly(amount(found))]
    return [rule for rule in (_allotment(text, max_score), _named_answer(text), _conditional_cap(text)) if rule]


def number_asked_for(prompt: str) -> int | None:
    """How many items the question asks for, as in 请举出两条."""
    found = _ASKED.search(prompt)
    return _count_of(found["count"] or found["english"]) if found else None


def _count_of(word: str) -> int:
    return _COUNTS.get(word.casefold()) or (int(word) if word.isdecimal() else 0)


def _allotment(text: str, max_score: Decimal) -> Allotment | None:
    if found := _EACH.fullmatch(text) or _EACH_IN_ENGLISH.fullmatch(text):
        return Allotment(scope=_scope(found), each=amount(found))
    if (found := _COUNTED.fullmatch(text) or _COUNTED_IN_ENGLISH.fullmatch(text)) and _count_of(found["count"]):
        count, total = _count_of(found["count"]), amount(found) if found["amount"] else None
        if total is None or total == max_score or (count > 1 and re.search("任|即可|any", text)):
            return Allotment(scope=_scope(found), best=count, total=total)
        return Allotment(scope=_scope(found), each=total / count)
    if found := _TOTAL.fullmatch(text):
        return Allotment(scope=_scope(found), total=amount(found), is_cap=bool(found["most"]))
    return None


def _scope(found: re.Match[str]) -> str:
    return "" if _WHOLE.fullmatch(found["scope"]) else found["scope"]


def _named_answer(text: str) -> NamedAnswer | None:
    found = _NAMED.fullmatch(text)
    # 未答“X”不得分 is about an answer that lacks X, and 把“X”写成… about one word of it.
    if not found or re.search("[未没不缺漏无少把将]", found["before"]):
        return None
    quoted = [each[1:-1] for each in re.findall(QUOTED, found["named"])]
    says_so = re.search(f"{_WRITES}$", found["before"])
    if not says_so and not (quoted and found["accepted"] and len(found["before"]) <= 1):
        return None
    if not quoted and re.match("[出对错到案]|.*[点条项]$", found["named"]):
        return None
    return NamedAnswer(
        scope=found["scope"] or "",
        wordings=tuple(quoted or [found["named"]]),
        earns=None if found["accepted"] else Decimal(0) if found["nothing"] else amount(found),
        incomplete=bool(re.search("只|仅|笼统", found["before"])),
    )


def _conditional_cap(text: str) -> ConditionalCap | None:
    if not (found := _CAP_IF.fullmatch(text)):
        return None
    lacking = _LACKING.search(found["condition"])
    named = lacking or _ONLY.fullmatch(found["condition"])
    return ConditionalCap(scope=named["scope"], only=not lacking, cap=amount(found)) if named else None
