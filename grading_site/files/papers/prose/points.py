"""What a paper, a section or a question says that it is worth."""

import re
from decimal import Decimal
from itertools import compress

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount, tidy
from grading_site.files.notices import Notices
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.prose.numbers import HAN_DIGITS, PART_NUMBER, split_parts, value_of
from grading_site.files.text import half_width
from termsim_engine.scoring.keys import count_blanks
from termsim_engine.scoring.rubric import QuestionType

HEADING_CHARS = 300

_N = r"(?<![\d.])(\d{1,4}(?:\.\d{1,2})?)"
_POINTS = r"\s*(?:分(?!钟)|['′’]|(?i:points?|pts?|marks?))"
POINTS = re.compile(
    rf"""[(（\[【] \s* (?:(?:本小?题|此题|该题)\s*)? (?:(?:满分|共计?|计|分值)[:：\s]*)?
        {_N}{_POINTS} [。.\s]* [)）\]】]
      | (?:^|(?<=[\s。？?])) [(（\[【]? (?:分值|分数|(?i:points|marks)) [:：】\]] \s* {_N} \s* 分? [)）\]】]?
      | (?:^|(?<=[\s。？?])) {_N} 分 \s*$""",
    re.VERBOSE,
)
_NOTE = re.compile(r"[(（](?=[^()（）]{0,20}每)[^()（）]{1,30}分[)）]")
_HAN_AMOUNT = re.compile(rf"(?<![第部{HAN_DIGITS}])([{HAN_DIGITS}两]{{1,3}}|一百)(?=分)")

_EACH_QUESTION = (
    rf"每一?[道个]?[小大]?[题个][^\d,;。空]{{0,3}}{_N}{_POINTS}",
    rf"{_N}{_POINTS}\s*[/每]\s*小?题",
    rf"{_N}{_POINTS}\s*[×x*]\s*\d",
    rf"\d\s*(?:小?题)?\s*[×x*]\s*{_N}{_POINTS}(?!\s*=?\s*\d+\s*题)",
    rf"各\s*{_N}\s*分",
    rf"{_N}{_POINTS}\s*(?:each|per|for each)",
    rf"each[a-z ]{{0,30}}{_N}{_POINTS}",
)
_EACH_BLANK = (rf"每一?个?小?空格?\s*{_N}{_POINTS}", rf"{_N}\s*分\s*[/每]\s*空")
_TOTAL = (
    rf"(?:共计?|满分|总分?|计|=|total)[:\s]*{_N}{_POINTS}",
    rf"(?:[(,]|本大?题|(?<![每小])题|\s)\s*{_N}(?:{_POINTS}|%)\s*(?:[),;。]|$)",
)
_PAPER_TOTAL = (
    rf"(?:满分|总分|(?:total|full)(?: marks| points| score)?)[值为:\s]*{_N}",
    rf"(?:全卷|试卷|本卷)[^。]{{0,30}}共\s*{_N}{_POINTS}",
)
_BY_NUMBER = re.compile(
    rf"(?P<named>第)?(\d{{1,3}}(?:\s*[-~—至、]\s*\d{{1,3}})*)\s*小?题(?:[^\d;。()]{{0,24}}每小?题|,?各?)\s*{_N}\s*分"
)
_COUNT = rf"(?<!\d)([{HAN_DIGITS}两]{{1,2}}|\d{{1,2}})"
_ANY_OF = re.compile(
    rf"""(?:任意?选[择取做作答]?|[任只]做|选[做作答]|选择?(?=.{{2,5}}[作回解]答)) \s*(?:其(?:中的?)?)?\s* {_COUNT} \s*
         (?: [道个]?[小大]?题 | [道个] (?=[\W作回解进加名词术概问]|$) | $ | (?=[),;。]) )
       | (?:answer|attempt|choose|do) [ ] (?:any|only) [ ] (\d|one|two|three|four|five|six)\b""",
    re.VERBOSE,
)
_OUT_OF = re.compile(rf"{_COUNT}\s*题?选\s*{_COUNT}")
_HOW_MANY = re.compile(rf"(?:共|本大?题有?|[(,])\s*{_COUNT}\s*[道个]?小?题(?!各|\d|,?每小?题\d+分,第)")


def points_in(text: str) -> list[Decimal]:
    """Of two amounts with nothing between them, the second is a correction of the first."""
    found = (match for line in text.split("\n") for match in POINTS.finditer(line))
    matches = (match for match in found if not POINTS.match(match.string, match.end()))
    return [amount for match in matches if (amount := read_amount(match[match.lastindex or 0]))]


def names_points(heading: str) -> bool:
    return bool(_first(heading, _EACH_QUESTION + _EACH_BLANK))


def names_any_points(heading: str) -> bool:
    return bool(_first(heading, _EACH_QUESTION + _EACH_BLANK + _TOTAL) or _by_number(heading))


def each_points(text: str) -> Decimal | None:
    return _first(text, _EACH_QUESTION)


def stated_count(heading: str) -> int | None:
    """How many questions a heading says that it has, outright or by its points."""
    if stated := _HOW_MANY.search(_folded(heading)):
        return value_of(stated[1])
    each, total = each_points(heading), _first(heading, _TOTAL[:1])
    return int(total / each) if each and total and not total % each and not number_to_answer(heading) else None


def number_to_answer(heading: str, offered: int | None = None) -> int | None:
    """The k of 任选k题, if it is fewer than the questions on offer. 三选一 counts only where there are three."""
    text = half_width(heading[: 10 * HEADING_CHARS]).lower()
    if any_of := _ANY_OF.search(text):
        count = value_of(any_of[1] or any_of[2])
    elif (out_of := _OUT_OF.search(text)) and value_of(out_of[1]) == offered and not re.search("选择|单项?选", text):
        count = value_of(out_of[2])
    else:
        return None
    return count if 0 < count < (offered or count + 1) else None


def paper_total(line: str) -> Decimal | None:
    return _first(line, _PAPER_TOTAL)


def take_points(draft: Draft) -> None:
    """From the stem. The points of its parts stay there, for students to see."""
    if note := _NOTE.search(draft.prompt):
        if each_points(note[0]) and (parts := split_parts(draft.prompt)[1]):
            draft.points = tidy(len(parts) * (each_points(note[0]) or Decimal(0)))
            return
        draft.points_per_blank, draft.points = _first(note[0], _EACH_BLANK), draft.points or _first(note[0], _TOTAL)
        if draft.points or draft.points_per_blank:
            draft.prompt = draft.prompt.replace(note[0], "")
            return
    lines = draft.prompt.split("\n")
    lead, parts = split_parts(draft.prompt)
    # Where each part has its points, they may stand on any of its lines.
    first_part = len(lead.splitlines()) if parts and all(map(points_in, parts)) else len(lines)
    in_part = [at >= first_part or bool(PART_NUMBER.match(line)) for at, line in enumerate(lines)]
    of_whole = points_in("\n".join(line for line, inside in zip(lines, in_part, strict=True) if not inside))
    of_parts = points_in("\n".join(compress(lines, in_part)))
    if len(of_whole) == 1:
        draft.points = of_whole[0]
        kept = (line if inside else POINTS.sub("", line) for line, inside in zip(lines, in_part, strict=True))
        draft.prompt = "\n".join(line for line in kept if line.strip()).lstrip(":：")
    elif amounts := of_whole + of_parts:
        includes_total = len(amounts) > 2 and 2 * max(amounts) == sum(amounts)
        draft.points = max(amounts) if includes_total else tidy(sum(amounts, Decimal(0)))


def share_out(heading: str, name: str, drafts: list[Draft], notices: Notices) -> None:
    """Give the points in a section's heading to the questions that name none of their own."""
    each, per_blank, total = (_first(heading, patterns) for patterns in (_EACH_QUESTION, _EACH_BLANK, _TOTAL))
    if by_number := _by_number(heading):
        total = _first(heading, _TOTAL[:1])
    for draft in drafts:
        if draft.points is None and draft.points_per_blank is None:
            draft.points_per_blank = per_blank
            if not (per_blank and draft.type is QuestionType.BLANK):
                draft.points = by_number.get(draft.label, each)
        if draft.points is None and not draft.points_per_blank and not (total and len(drafts) == 1):
            _add_up_from_answer(draft)
    if total and drafts and not any(draft.points is None and draft.points_per_blank for draft in drafts):
        # Questions that a student chooses among are worth the same, so any k of them make up the total.
        choose = number_to_answer(heading, len(drafts)) or len(drafts)
        _share_total(total, name, drafts[:choose], notices)
        for draft in drafts[choose:]:
            draft.points = draft.points or drafts[0].points


def _share_total(total: Decimal, name: str, drafts: list[Draft], notices: Notices) -> None:
    left = total - sum(draft.points or 0 for draft in drafts)
    unscored = [draft for draft in drafts if draft.points is None]
    if left and not unscored:
        message = _("“%(section)s” says that it is worth %(declared)s, but its questions add up to %(total)s.")
        notices.add(message % {"section": name, "declared": total, "total": tidy(total - left)})
    shares = [count_blanks(draft.prompt) or 1 if draft.type is QuestionType.BLANK else 1 for draft in unscored]
    # Blanks usually carry equal points, but only if that comes out in halves.
    if shares and 2 * left % sum(shares):
        shares = [1] * len(unscored)
    for draft, share in zip(unscored, shares, strict=True) if left > 0 else ():
        draft.points = tidy(left * share / sum(shares))
        if len(unscored) > 1:
            draft.doubts.append(_("Its section's points were shared out equally."))


def _add_up_from_answer(draft: Draft) -> None:
    if amounts := points_in(draft.answer):
        draft.points = tidy(sum(amounts, Decimal(0)))
        draft.doubts.append(_("Its points were added up from its standard answer."))


def _by_number(heading: str) -> dict[str, Decimal]:
    """As in 第1题4分，第2-3题各6分. A plain number that stands alone is a count: 共5题10分."""
    phrases = _BY_NUMBER.findall(_folded(heading))
    counts = [numbers for is_named, numbers, _points in phrases if not is_named and numbers.isdecimal()]
    return {
        str(number): Decimal(points)
        for is_named, numbers, points in phrases
        if is_named or len(counts) != 1 or numbers not in counts
        for first, last in re.findall(r"(\d+)(?:\s*[-~—至]\s*(\d+))?", numbers)
        for number in range(int(first), int(last or first) + 1)
    }


def _first(text: str, patterns: tuple[str, ...]) -> Decimal | None:
    folded = _folded(text)
    return next((read_amount(match[1]) for pattern in patterns if (match := re.search(pattern, folded))), None)


def _folded(heading: str) -> str:
    return _HAN_AMOUNT.sub(lambda match: str(value_of(match[1])), half_width(heading[:HEADING_CHARS]).lower())
