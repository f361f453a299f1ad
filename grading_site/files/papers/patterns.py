"""The marks that give a written paper its structure."""

import re
from decimal import Decimal
from itertools import islice

from grading_site.files.amounts import read_amount
from grading_site.files.headings import half_width

_N = r"(\d{1,4}(?:\.\d{1,2})?)"
_ANSWER_WORD = r"(?:参考|标准|正确)?(?:答案|解答)(?:要点|提示)?|答题要点|评分要点|答|(?i:(?:model |sample |correct )?(?:answer|ans|key)|solution)"
_REASON_WORD = r"(?:答案|试题)?解析|详解|点评|考点|知识点|难易?度|命题意图|(?i:explanation|feedback)"


def _marker(words: str, only_leading: str) -> re.Pattern[str]:
    bracketed = rf"[【\[〖]\s*(?:{words}|{only_leading})\s*[】\]〗]\s*[:：]?"
    # Within a line, the label must follow a pause: 请回答：is part of a stem.
    return re.compile(
        rf"{bracketed}|(?:^|(?<=[\s。？?）)！；_]))(?:{words})\s*[:：]|^\s*(?:{only_leading})\s*[:：]|^\s*(?:{words})\s*$"
    )


ANSWER = _marker(_ANSWER_WORD, "解|评分标准|评分参考|评分细则|采分点|得分点|要点")
EXPLANATION = _marker(_REASON_WORD, "点拨")
SECTION = re.compile(
    r"\s*(?:第\s*[一二三四五六七八九十\dⅠ-ⅫIV]+\s*(?:部分|大题|卷|节)|[一二三四五六七八九十]{1,2}\s*[、.．,，:：\s]|[(（][一二三四五六七八九十][)）]"
    r"|(?:[IVX]{1,4}|[Ⅰ-Ⅻ])\s*[.．、]|(?i:part|section)\s+\w{1,5}\b)[\s.:：、]*"
)
NUMBER = re.compile(
    r"(?P<indent>\s*)(?:第\s*(?P<a>\d{1,4})\s*题[\s.．、:：]*|(?i:question|q|题目|问题)\s*(?P<b>\d{1,4})[\s.．、:：)]+"
    r"|(?P<c>\d{1,4})\s*(?P<sign>[．、)）]|[.，,:：](?!\d)|\.(?=\d{2,4}[^\d\s%])|(?=[(（【]\s*[\d本单多判填简])|\s(?=\s*[\u4e00-\u9fff]{2})))\s*"
)
BRACKETED_NUMBER = re.compile(r"(?P<indent>\s*)[(（](?P<c>\d{1,3})(?P<sign>[)）])\s*")
UNNUMBERED = re.compile(r"\s*(?:题目|问题|题干|问|Q)\s*[:：]\s*|\s*【(?:题目|题文|题干)】")
ASKS = re.compile(
    r"[?？]|[(（]\s*[)）]|[_＿]{2}|^[\W\d]*(?:请|试|简述|简要|简析|简答|论述|阐述|说明|解释|分析|比较|列举|写出|指出|举例|概括|概述|谈谈|何谓|什么|为什么|如何|怎样|求|结合"
    r"|(?i:what|why|how|explain|describe|list|define|compare|name|state|discuss)\b)"
)
POINTS = re.compile(
    rf"[(（\[【]\s*(?:本小?题|此题|该题)?\s*(?:满分|共计?|计|分值)?\s*[:：]?\s*{_N}\s*(?:分|['′]|(?i:points?|pts?|marks?))\s*[)）\]】]"
    rf"|(?:(?<=[\s。？?])|^)(?:分值|分数)\s*[:：]\s*{_N}\s*分?|(?<=[\s。？?]){_N}分\s*$"
)
PER_BLANK_NOTE = re.compile(r"[(（]每空[^()（）]{1,20}[)）]")
FURNITURE = re.compile(
    r"\W*密\W*封\W*线.{0,14}$|\W*装\W*订\W*线\W*$|.{0,30}第\s*\d+\s*页\W*共\s*\d+\s*页\W*$|\W*第\s*\d+\s*页\W*$|[-=—…·*\s]{5,}$"
    r"|(?:\s*(?:姓\s*名|学\s*号|班\s*级|学\s*院|专\s*业|考\s*号|座位号|院\s*系|得\s*分|[评阅]卷人|Name|Class)[:：_＿\s]*){2,}$|\s*得\s*分\s*$"
)


def number_of(match: re.Match[str]) -> int:
    return int(next(digits for name in "abc" if (digits := match.groupdict().get(name))))


def points_in(text: str) -> list[Decimal]:
    return [amount for match in POINTS.finditer(text) if (amount := read_amount(match[1] or match[2] or match[3]))]


def _first(text: str, *patterns: str) -> Decimal | None:
    folded = half_width(text[:300]).lower()
    matches = (match for pattern in patterns if (match := re.search(pattern, folded)))
    return next((read_amount(match[1]) for match in islice(matches, 1)), None)


def each_question(heading: str) -> Decimal | None:
    return _first(
        heading,
        rf"每[道个]?小?[题个][^\d,;。]{{0,3}}{_N}\s*[分']",
        rf"{_N}\s*分\s*/\s*小?题",
        rf"{_N}\s*[分']\s*[×x*]\s*\d",
        rf"\d\s*题?\s*[×x*]\s*{_N}\s*[分']",
        rf"各\s*{_N}\s*分",
        rf"{_N}\s*(?:points?|pts?|marks?)\s*(?:each|per)",
    )


def each_blank(heading: str) -> Decimal | None:
    return _first(heading, rf"每个?空格?\s*{_N}\s*[分']", rf"{_N}\s*分\s*/\s*空")


def section_total(heading: str) -> Decimal | None:
    return _first(
        heading,
        rf"(?:共计?|满分|总计?|合计|计|=)\s*{_N}\s*分",
        rf"(?:\(|本大?题|\s)\s*{_N}\s*(?:分|points|marks)\s*(?:[),;]|$)",
    )


def paper_total(line: str) -> Decimal | None:
    return _first(
        line,
        rf"(?:满分|总分|total(?: marks| points)?)[值为:\s]*{_N}",
        rf"(?:全卷|试卷|本卷)[^。]{{0,20}}共\s*{_N}\s*分(?!钟)",
    )
