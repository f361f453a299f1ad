"""Dividing a question into its sub-questions, where its key and its points can be divided too."""

import re
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import tidy
from grading_site.files.lines import plain
from grading_site.files.papers.blanks import SPEAKS_OF_UNDERLINE, UNDERLINED
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.labels import asks, holds_command
from grading_site.files.papers.prose.numbers import PART_NUMBER, split_parts, value_of
from grading_site.files.papers.prose.points import POINTS, each_points, number_to_answer, points_in
from grading_site.files.papers.stem_keys import take_key_from_stem
from grading_site.files.papers.wording import letters, verdict
from termsim_engine.scoring.keys import count_blanks
from termsim_engine.scoring.rubric import QuestionType

BLANK_KEY_CHARS = 30

# Not a reference to a part, as in 由（1）知, nor a function's argument.
_NUMBER_IN_KEY = re.compile(r"(?<![由同第据见将把a-z])(?:[(（](?:\d{1,2}|[Ⅰ-Ⅴ])[)）]|[⑴-⑽])")


def divide(whole: Draft, number: str, *, is_ordered: bool = False) -> tuple[str, list[Draft]] | None:
    """The text above the sub-questions, and those questions. None if the question must stay whole.

    If the teacher has ordered it, it is divided even where its key or its points must be guessed.
    """
    lead, stems = split_parts(whole.prompt)
    answers = divide_key(whole.answer, stems)
    if not stems or not (is_ordered or (answers and _has_sub_questions(whole, lead, stems))):
        return None
    explanations = divide_key(whole.explanation, stems) or [""] * (len(stems) - 1) + [whole.explanation]
    answers = answers or [whole.answer] + [""] * (len(stems) - 1)
    parts = [
        _part(whole, f"{number}（{index}）", *texts)
        for index, texts in enumerate(zip(stems, answers, explanations, strict=True), 1)
    ]
    for part in parts:
        part.points = part.points or each_points(lead)
    parts[0].doubts[:0] = whole.doubts
    if not _share_points(whole, parts):
        # Options cannot be chosen within an open question.
        if not (is_ordered or any(part.options for part in parts)):
            return None
        for part in parts:
            part.points = whole.points and tidy(whole.points / len(parts))
            part.doubts.append(_("Its question's points were shared out equally."))
    return lead, parts


def _has_sub_questions(whole: Draft, lead: str, stems: list[str]) -> bool:
    if whole.options or whole.blanks or whole.correct or number_to_answer(lead, len(stems)):
        return False
    has_own_points = all(map(points_in, stems)) or each_points(lead) or any(split_options(stem)[1] for stem in stems)
    if not (has_own_points or whole.type not in (QuestionType.OPEN, None) or all(map(_asks, stems))):
        return False
    # Keys that are written into blanks are only taken out of a stem.
    may_be_blanks = whole.type is QuestionType.BLANK or not (whole.type or whole.answer)
    has_keys = UNDERLINED.search(lead) and not SPEAKS_OF_UNDERLINE.search(whole.prompt)
    return not (may_be_blanks and (has_keys or count_blanks(lead)))


def _asks(stem: str) -> bool:
    return asks(stem) or holds_command(stem)


def _part(whole: Draft, label: str, stem: str, answer: str, explanation: str) -> Draft:
    amounts = points_in(stem) or points_in(answer)
    part = replace(whole, label=label, answer=answer, explanation=explanation, options=[], pictures=[], doubts=[])
    part.points = tidy(sum(amounts, Decimal(0))) if amounts else None
    part.prompt = PART_NUMBER.sub("", stem, count=1).lstrip(" .．、")
    if len(points_in(stem)) == 1:
        part.prompt = POINTS.sub("", part.prompt)
    bare_key = plain(POINTS.sub("", answer)).rstrip("。；;")
    if len(bare_key) <= BLANK_KEY_CHARS * (count_blanks(part.prompt) or 1):
        is_choice = bool(split_options(part.prompt)[1])
        if is_choice or count_blanks(part.prompt) or verdict(bare_key):
            part.answer = bare_key
            part.type = None if part.type is QuestionType.OPEN else part.type
    elif part.type is None:
        part.type = QuestionType.OPEN
    stem, options = split_options(part.prompt)
    if options and (part.type is not QuestionType.OPEN or letters(part.answer[:1]) or not part.answer):
        last, _newline, below = options[-1].partition("\n")
        part.prompt, part.options = f"{stem}{below}".rstrip(), [*options[:-1], last]
        part.type = part.type if part.is_choice else None
    take_key_from_stem(part)
    return part


def divide_key(key: str, stems: list[str]) -> list[str] | None:
    """A piece for each stem, cut at the stems' own numbers or at (1), (2)…"""
    if not (key and stems):
        return [""] * len(stems)
    own = "|".join(re.escape(number[0].strip()) for stem in stems if (number := PART_NUMBER.match(stem)))
    for pattern in (rf"(?m)^[ \t]*(?:{_NUMBER_IN_KEY.pattern})", _NUMBER_IN_KEY.pattern, own):
        cuts = _outer_numbers(list(re.finditer(pattern, key)))
        if len(cuts) == len(stems) and not POINTS.sub("", key[: cuts[0].start()]).strip():
            ends = [cut.start() for cut in cuts[1:]] + [len(key)]
            return [key[cut.end() : end].lstrip("．、：:").strip() for cut, end in zip(cuts, ends, strict=True)]
    return None


def _outer_numbers(numbers: list[re.Match[str]]) -> list[re.Match[str]]:
    """Those that count the parts, without those of a list inside one part's answer."""
    values = [value_of(re.sub(r"问题|[:：]", "", number[0])) for number in numbers]
    outer: list[re.Match[str]] = []
    item = 0
    for number, value, following in zip(numbers, values, [*values[1:], 0], strict=False):
        is_next_part = value == len(outer) + 1
        if outer and value in (1, item + 1) and (not is_next_part or value == 2 or following in (value, value + 1)):
            item = value
        elif is_next_part:
            outer.append(number)
            item = 0
    return outer


def _share_points(whole: Draft, parts: list[Draft]) -> bool:
    """Give points to the parts that name none. False if that would be a guess."""
    unscored = [part for part in parts if part.points is None]
    if whole.points is None:
        return not whole.points_per_blank or all(count_blanks(part.prompt) for part in unscored)
    left = whole.points - sum(part.points or 0 for part in parts)
    if not unscored or left <= 0:
        return not unscored and not left
    shares = [1 if part.options else count_blanks(part.prompt) or int(bool(verdict(part.answer))) for part in unscored]
    if len(unscored) == 1:
        shares = [1]
    elif not all(shares) or 2 * left % sum(shares):
        return False
    for part, share in zip(unscored, shares, strict=True):
        part.points = tidy(left * share / sum(shares))
    return True
