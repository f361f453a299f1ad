"""What a standard answer tells the marker, as opposed to what it says: 每点2分, 任答三点即可, 最多6分."""

import re
from dataclasses import dataclass
from decimal import Decimal

from termsim_engine.text.wordlists import word_rows

_AMOUNT = r"\d{1,4}(?:[.．]\d{1,2})?"
_COUNTS = {
    **{word: count for count, word in enumerate("一二三四五六七八九十", 1)},
    **{row[0]: count for count, row in enumerate(word_rows("number_words")) if count},
    "两": 2,
    "兩": 2,
}
_COUNT = rf"(?P<count>[1-9１-９]\d?|{'|'.join(_COUNTS)})"
_ITEM = r"\s*(?:个要点|个方面|[点點条條项項个個种種])"

WEIGHT = re.compile(
    rf"[(（\[【]\s*(?:[得计给]\s*)?({_AMOUNT})\s*(?:分|points?|marks?|pts?)\s*[)）\]】]"
    rf"|(?:(?<!…)…++|\.{{3,6}}|(?<!—)—++|-{{2,6}})\s?({_AMOUNT})\s?分(?![\w])"
    rf"|(?<=[\s,，])({_AMOUNT})分(?=[;；。\n]|$)",
    re.IGNORECASE,
)
_EACH = re.compile(
    rf"(?:[每各](?:[答写][对出])?[一1]?|[答写][对出][一1])(?:小点|要点|{_ITEM})?[得给计各]?\s*({_AMOUNT})\s*分(?![钟贝米])"
    rf"|({_AMOUNT}) (?:points?|marks?) (?:for )?each",
    re.IGNORECASE,
)
_BEST = re.compile(
    rf"(?:任[答选選写举意]|答[出对到]|写[出对]|只要答|列[出举])[出对其中任意以上述的]{{0,6}}\s*{_COUNT}{_ITEM}"
    r"(?:及?以上)?(?:即可|即|就|可|均可|[得给]满分|得分|(?=\s*[)）,，。;；]|$))"
    rf"|(?:^|(?<=[(.;,])) ?any {_COUNT.replace('count', 'english')}(?: of (?:these|the following|the above)|(?=[):]))",
    re.IGNORECASE,
)
_CAP = re.compile(rf"(?:最多|最高|至多|不超过|满分为?)[得给计]?\s*({_AMOUNT})\s*分(?![钟贝米])")
_TOTAL = re.compile(rf"(?:共计?|总计|合计)\s*{_AMOUNT}\s*分(?![钟贝米])")
_JUDGEMENT = re.compile("言之[有成]理|酌情|合理即可|答案不唯一|自圆其说|开放性?试?题")
_LENIENCE = re.compile("意思(?:对|相近|正确|相同|接近)即可|意对即可")
_ASKED = re.compile(
    rf"(?:[写说举答列给]出|列举|至少|任[举选写答]){_COUNT}{_ITEM}"
    rf"|(?:name|list|give|state) (?:at least |any )?{_COUNT.replace('count', 'english')}\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:[^()（）【】,，;；。:：\n.]|(?<=\d)\.(?=\d))+[,，:：]?")
_EMPTY_BRACKETS = re.compile(r"[(（【](?:注意?|说明|评分标准|评分说明)?[\s,，;；。.:：]*[)）】]")
# Advice to markers that follows the answer.
_ADVICE = re.compile(r"(?<=.)[(（【]?评分(?:标准|说明)[】:：].*", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Instructions:
    """`content` is the standard answer without the clauses that instruct."""

    content: str
    each: Decimal | None
    best_n: int | None
    cap: Decimal | None
    needs_judgement: bool


def read_instructions(reference: str) -> Instructions:
    notes = (_EACH, _BEST, _CAP, _TOTAL, _JUDGEMENT, _LENIENCE)
    content = _CLAUSE.sub(lambda clause: "" if any(note.search(clause[0]) for note in notes) else clause[0], reference)
    return Instructions(
        content=_EMPTY_BRACKETS.sub("", _ADVICE.sub("", content)).strip(),
        each=amount(_EACH.search(reference)),
        best_n=_count(_BEST.search(reference)),
        cap=amount(_CAP.search(reference)),
        needs_judgement=bool(_JUDGEMENT.search(reference)),
    )


def number_asked_for(prompt: str) -> int | None:
    """How many items the question asks for, as in 请举出两条."""
    return _count(_ASKED.search(prompt))


def amount(match: re.Match[str] | None) -> Decimal | None:
    """The points that a match names."""
    return Decimal(next(filter(None, match.groups())).replace("．", ".")) if match else None


def _count(match: re.Match[str] | None) -> int | None:
    if not match:
        return None
    word = (match["count"] or match["english"]).lower()
    return _COUNTS.get(word) or int(word)
