"""Where a paper's wording depends on its order, so that shuffling would break it. In doubt, things stay in place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from string import ascii_uppercase

from grading_site import richtext
from grading_site.exams.models import Question
from termsim_engine.text.normalize import fold
from termsim_engine.text.numbers import read_number

_NUMBER = r"(?:\d{1,3}|[一二三四五六七八九十]{1,3})"
_TO = r"\s*(?:[-~—–至到]{1,2}|to|through)\s*"
_PART = r"(?:\s*\(\d{1,2}\))?"
_RANGE = re.compile(rf"({_NUMBER})(?:{_TO}第?\s*({_NUMBER}))?")
_LIST = rf"{_NUMBER}{_PART}(?:(?:{_TO}|\s*(?:[、,和与及或&]|and|or)\s*)第?\s*{_NUMBER}{_PART}){{0,20}}"
_NUMBERED = re.compile(
    rf"(?:第\s*|(?<![共\d])(?<!共 )(?=\d))({_LIST})\s*[两三各]?[小大]?[题空]"
    rf"|(?:题|\b(?:questions?|problems?|items?|exercises?|blanks?|q|no\.))\s*#?(?=\d)({_LIST})(?![\d.]*\s*分)",
    re.IGNORECASE,
)
_NEIGHBOUR = re.compile(
    r"[上前下后][一面述]?一?道?小?题"
    r"|\b(?:previous|preceding|last|above|next) (?:question|problem)\b|\b(?:question|problem) above",
    re.IGNORECASE,
)
_CONTINUES = re.compile(r".{0,4}(?:[接承同续]上|上[述图表文例]|以上|该患[者儿])")
_NEIGHBOURS = re.compile(
    r"[上前下后][面列述]?的?[两二三四五几各\d]道?小?题|\b(?:previous|preceding|next|following) (?:\w+ )?questions", re.I
)
_BY_PLACE = re.compile(rf"[前后]面?的?\s*(?:{_NUMBER}|两)\s*道?小?题|\b(?:first|last) (?:\w+ )?questions?\b", re.I)
_OTHER_OPTIONS = re.compile(
    r"^(?:以[上下]|[上前]述)|(?:以[上下]|[上前]述|[两二三四]者|[两三四]项|选项|答案|说法)[都均皆全]|^[都均皆全]部?[不对是正错可有]"
    r"|^其[他它余]$|\b(?:above|below|of these|of them|other options)\b|^(?:both|neither|all|none)\b\W*(?:are|is|$)",
    re.IGNORECASE,
)
_OPTIONS_BY_PLACE = re.compile(r"[前后][两二三]?[者项]|第[一二三四\d]个?选?项|\b(?:first|last) (?:two|three)\b", re.I)
_NAMED_OPTION = re.compile(r"选项?\s*[A-H](?![A-Za-z])|[A-H]\s*选?项|\b(?i:options?|choices?|choose|mark) \(?[A-H]\b")
# Capitals that stand alone, but for the article in "A cat"; and small letters in brackets or joined as in "a and b".
_LETTERS = re.compile(
    r"(?<![A-Za-z\d])(?:(?!A (?!and |or |nor |is |only)[a-z])[A-Z]{1,5}|(?<=\()[a-h](?=\))"
    r"|[a-h](?=\s*(?:[和与及或、,&]|and|or)\s*[a-h](?![a-z])))(?![A-Za-z\d])"
)


def number_ranges(texts: Iterable[str]) -> set[tuple[int, int]]:
    """The first and last of each run of questions that these texts name: 第3题 as (3, 3), 3～5题 as (3, 5)."""
    return {found for text in texts for found in _ranges(text)}


def names_neighbour(question: Question) -> bool:
    """As in 上题, or in 根据上表 where it has no material of its own."""
    stem = _plain(question.prompt)
    return bool(_NEIGHBOUR.search(stem) or (_CONTINUES.match(stem) and not material_text(question)))


def names_neighbours(text: str) -> bool:
    """Several of them, as in 以下三题."""
    return bool(_NEIGHBOURS.search(_plain(text)))


def names_by_place(instruction: str) -> bool:
    """As in 前五题 or 最后一题."""
    return bool(_BY_PLACE.search(_plain(instruction)))


def names_option(text: str) -> bool:
    """As in 选项B or 选C."""
    return bool(_NAMED_OPTION.search(_plain(text)))


def has_gaps(passage: str, numbers: Sequence[str]) -> bool:
    """Whether it is a cloze: it holds each of its questions' numbers, or any of them in a gap."""
    return set(numbers) <= set(re.findall(r"\d+", _plain(passage))) or not gap_numbers(passage).isdisjoint(numbers)


def gap_numbers(text: str) -> set[str]:
    """The numbers written in gaps, as in __21__ or (21)____."""
    return {"".join(found) for found in re.findall(r"_\s*\(?(\d+)|(?<!\d)(\d+)[).]?\s*_", _plain(text))}


def fixed_options(question: Question) -> set[int]:
    """The indexes of those that must stay: one such as 以上都对, or all if anything names an option by its letter."""
    everything, letters = set(range(len(question.options))), set(ascii_uppercase[: len(question.options)])
    options = [_plain(option) for option in question.options]
    stem = _plain(question.prompt) + "\n" + material_text(question)
    instruction = _plain(question.section.instruction) if question.section else ""
    if (
        not all(question.options_html)
        or any(set(found.upper()) <= letters for option in options for found in _LETTERS.findall(option))
        or any(map(_OPTIONS_BY_PLACE.search, options))
        or names_option(f"{stem}\n{instruction}")
        or letters <= set(_LETTERS.findall(stem))
    ):
        return everything
    return {index for index in everything if _OTHER_OPTIONS.search(options[index])}


def material_text(question: Question) -> str:
    return _text_of(question.material.html) if question.material else ""


# A whole class asks about the same few texts.
@lru_cache(maxsize=200)
def _text_of(html: str) -> str:
    return _plain(richtext.to_text(html))


@lru_cache(maxsize=2000)
def _plain(text: str) -> str:
    return fold(text, exact=True).strip()


@lru_cache(maxsize=2000)
def _ranges(text: str) -> tuple[tuple[int, int], ...]:
    def read(listed: str) -> Iterator[tuple[int, int]]:
        for first, last in _RANGE.findall(re.sub(r"\(\d+\)", "", listed)):
            if (start := read_number(first)) and (end := read_number(last or first)):
                yield int(start.value), int(end.value)

    return tuple(found for lists in _NUMBERED.findall(_plain(text)) for found in read("".join(lists)))
