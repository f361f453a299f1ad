"""Cutting a standard answer into its items, by numbering, weights, punctuation or the shape of a list."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from termsim_engine.scoring.instructions import WEIGHT, amount
from termsim_engine.text.normalize import fold
from termsim_engine.text.verdict import bare_verdict
from termsim_engine.text.wordlists import word_set

_ORDINAL = "[一二三四五六七八九十]"
_NUMBERINGS = [
    re.compile(pattern)
    for pattern in (
        rf"[(（]({_ORDINAL})[)）]",
        rf"(?<!\w)({_ORDINAL})[、.．]",
        r"(?<![A-Za-z])[(（]\s?(\d{1,2})\s?[)）]",
        r"(?<![\dA-Za-z.．、(（=+*/^-])(\d{1,2})(?:[.．、](?!\d{1,3}(?![\d年]))|[)）])",
        r"([①-⑳⑴-⒇⒈-⒛❶-❿])",
        rf"(?<!\w)({_ORDINAL})(?:是|要|来)",
        rf"(?<!\w)[第其]({_ORDINAL})[点条]?[,，、:：是]",
    )
]
_BRACKETED = r"[(（《“\[][^()（）《》“”\[\]]{0,60}[)）》”\]]"
_SENTENCE_END = r"[。;；!！\n]|(?<![.\d])(?<!\.\w)\.(?=\s+[A-Z]|\s*[一-鿿])"
_LEAD_IN = re.compile(r"[:：]|——|包括了?|包含了?|分为|分成|主要有|[有是]|由(?!于)|\b(?:are|includes?)\b")
_COUNT = r"[两二三四五六七八九十几\d][种类个点条项大]"
_COUNTED = re.compile(rf"(?:以下|如下|{_COUNT}).{{0,4}}$|\b(?:ways|types|kinds|following)$")
_LIST_TAIL = re.compile(r"(?:等.{0,4}|[两二三四五六七八九十\d](?:种|类|个|部分|方面).{0,2}|[所而]?[组构]成)$")
_DEPENDENT = re.compile(
    r"^(?:当|如果|若|假如|由于|因为|为了|对于|根据|(?:if|when|because)\b)|(?:时|的话|后|下|中)$", re.I
)
_EXAMPLE = re.compile(r"例如|比如|譬如|举例|举个例子|for example", re.I)
_CONTINUES = re.compile(r"因此|所以|这说明|可见|也就是说|即|that is|i\.e\.|including|except", re.I)
_EDGE = " \t\r\n　,，、;；。:：.．—-•·*"
_LONGEST_LIST_ITEM = 14


@dataclass(eq=False)
class Item:
    """`weight` is at first the one that the teacher wrote; without one, items share the points by `size`."""

    text: str
    weight: Decimal | None = None
    size: float = 1


class PromptVocabulary:
    """The wording that the question gives away."""

    def __init__(self, prompt: str) -> None:
        self._pairs = set(re.findall(r"(?=([a-z0-9]+|[^\W_]{2}))", fold(prompt)))

    def new_length(self, text: str) -> int:
        """About how many characters `text` adds to the question."""
        return sum(size for size, given in self._pieces(text) if not given)

    def covers(self, text: str, share: float) -> bool:
        return self.new_length(text) <= (1 - share) * sum(size for size, _ in self._pieces(text))

    def _pieces(self, text: str) -> Iterator[tuple[int, bool]]:
        """English words and Han characters, sized, and whether the question has them: no dictionary is needed."""
        folded = fold(text)
        for piece in re.finditer(r"[a-z0-9]+|[^\W_]", folded):
            at = piece.start()
            if piece[0].isascii():
                yield 2 * (piece[0] not in word_set("function")), piece[0] in self._pairs
            elif piece[0] not in "的了是在可":
                yield 1, folded[at : at + 2] in self._pairs or folded[max(at - 1, 0) : at + 1] in self._pairs


def unnumbered(content: str, given: PromptVocabulary) -> list[Item]:
    """The items of text that neither numbers nor weights divide."""
    return cleaned(_unmarked(WEIGHT.sub("", content), given))


def at_commas(item: Item) -> list[Item]:
    return cleaned([Item(text) for text in _split(item.text, "，")])


def cleaned(items: list[Item]) -> list[Item]:
    texts = (re.sub("^[①-⑳]", "", item.text.strip(_EDGE)) for item in items)
    return [replace(item, text=text) for item, text in zip(items, texts, strict=True) if _has_content(text)]


def is_verdict(text: str) -> bool:
    return bare_verdict(text) is not None


def ends_on_a_number(text: str) -> bool:
    """Whether a numbered list breaks off just after one of its numbers."""
    runs = (_in_sequence(numbering, text) for numbering in _NUMBERINGS)
    return any(len(run) > 1 and not text[run[-1].end() :].strip(_EDGE) for run in runs)


def opens_on_a_number(text: str, at: int) -> bool:
    opening = WEIGHT.sub("", text[at : at + 20]).lstrip()
    return any(numbering.match(opening) for numbering in _NUMBERINGS)


def number_marks(content: str) -> list[re.Match[str]]:
    """The numbers of the outermost list."""
    runs = [run for numbering in _NUMBERINGS if len(run := _in_sequence(numbering, content)) > 1]
    return min(runs, key=lambda run: run[0].start(), default=[])


def numbered(content: str, given: PromptVocabulary) -> list[str]:
    """The text of each numbered item, after any statements that stand before the list."""
    if not (marks := number_marks(content)):
        return []
    ends = [mark.start() for mark in marks[1:]] + [len(content)]
    blocks = [content[mark.end() : end] for mark, end in zip(marks, ends, strict=True)]
    # What stands before the list is its heading, unless it is a sentence or a verdict of its own.
    preamble = content[: marks[0].start()].strip()
    statements = _split(preamble, _SENTENCE_END)
    if statements and not re.search(rf"(?:{_SENTENCE_END}|[)）])$", preamble) and not is_verdict(statements[-1]):
        statements.pop()
    if len(statements) > 1 and not WEIGHT.search(content):
        return []
    if WEIGHT.search(preamble):
        return [preamble[: list(WEIGHT.finditer(preamble))[-1].end()], *blocks]
    return [text for text in statements if is_verdict(text) or not given.covers(text, 0.5)] + blocks


def _in_sequence(numbering: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Counting from 1, or from a circled number that opens the text."""
    run: list[re.Match[str]] = []
    expected = 1.0
    for mark in numbering.finditer(text):
        number = int(mark[1]) if mark[1].isdecimal() else unicodedata.numeric(mark[1])
        if number == expected or mark.span() == (0, 1):
            run.append(mark)
            expected = number + 1
    return run


def weighed(text: str, *, whole: bool) -> list[Item]:
    """Cut after each weight. A numbered item with one weight stays whole, wherever the weight stands in it."""
    marks = list(WEIGHT.finditer(text))
    if not marks or (whole and len(marks) == 1):
        return cleaned([Item(WEIGHT.sub("", text), amount(marks[0]) if marks else None)])
    starts = [0] + [mark.end() for mark in marks]
    items = [Item(text[start : mark.start()], amount(mark)) for start, mark in zip(starts, marks, strict=False)]
    return cleaned([*items, Item(text[starts[-1] :])])


def _unmarked(content: str, given: PromptVocabulary) -> list[Item]:
    opening, *rest = re.split(r"[,，。.;；:：!！\n]|(?<![A-Za-z]) ", content.strip(), maxsplit=1)
    return [Item(opening), *_prose(rest[0], given)] if rest and is_verdict(opening) else _prose(content, given)


def _prose(content: str, given: PromptVocabulary) -> list[Item]:
    sentences = _split(_without_lead_in(content, given), _SENTENCE_END)
    if len(sentences) == 1:
        return [Item(text) for text in list_items(sentences[0])] or clauses(sentences[0], given)
    informative = [text for text in sentences if length(text) <= _LONGEST_LIST_ITEM or not given.covers(text, 1)]
    return [
        Item(text) for thought in _thoughts(informative or sentences) for text in _labelled_list(thought) or [thought]
    ]


def thoughts(text: str) -> list[str]:
    return _thoughts(_split(text, _SENTENCE_END))


def _thoughts(sentences: list[str]) -> list[str]:
    """An example, its working and a conclusion stay with the statement that they serve."""
    joined: list[str] = []
    in_example = False
    for sentence in sentences:
        in_example = bool(_EXAMPLE.match(sentence) or (in_example and re.search(r"\d|第[一二三]", sentence)))
        if joined and (in_example or _CONTINUES.match(sentence)):
            joined[-1] += ("; " if sentence.isascii() else "。") + sentence
        else:
            joined.append(sentence)
    return joined


def _without_lead_in(content: str, given: PromptVocabulary) -> str:
    """Drop an opening that only restates the question and announces a list, such as 细胞的结构包括：."""
    first = re.split(_SENTENCE_END, content[:120], maxsplit=1)[0]
    cut = 0
    for lead in _LEAD_IN.finditer(first):
        heading, rest = first[cut : lead.start()], content[lead.end() :]
        if lead[0] in (":", "：", "——"):
            is_label = len(heading) < 4 and re.search("[:：]|——", rest)
            announces = bool(_COUNTED.search(heading)) or (given.covers(heading, 0.6) and not is_label)
        else:
            listed = rest.partition("。")[0]
            announces = given.covers(heading, 0.6 if cut else 0.75) and "，" not in listed and bool(list_items(listed))
        if announces and _has_content(rest) and not heading.endswith(("不", "没")):
            cut = lead.end()
    return re.sub(rf"^{_COUNT}[,，]", "", content[cut:])


def list_items(sentence: str) -> list[str]:
    """The items of a sentence that is nothing but a list of short things."""
    listed = sentence.strip(_EDGE) if "，" in sentence else _LIST_TAIL.sub("", sentence.strip(_EDGE))
    items = _split(listed, "、") if "、" in listed else _split(listed, "[,，]")
    if items and re.search(f"(?:分为|分成|有|包括){_COUNT}$", items[0]):
        del items[0]
    if not items:
        return []
    longest = max(map(len, items[:-1]), default=_LONGEST_LIST_ITEM)
    joined = _split(items[-1], r"(?<=\w\w)(?:以及|和|及|与)(?=\w\w)|\band\b")
    if len(items) == 1 or len(items[-1]) > longest + 1:
        items[-1:] = joined
    short = all(length(item) <= _LONGEST_LIST_ITEM and not re.search("[,，]", item) for item in items)
    return items if short and len(items) > 1 and not any(_DEPENDENT.search(item) for item in items) else []


def _labelled_list(sentence: str) -> list[str]:
    """The items of 优点：轻便、耐用, each under its label."""
    labelled = re.fullmatch(r"(\w{1,6})(?:[:：]|——)(.+)", sentence.strip())
    return [f"{labelled[1]}：{item}" for item in list_items(labelled[2])] if labelled else []


def clauses(sentence: str, given: PromptVocabulary) -> list[Item]:
    """A lone sentence is cut at its commas, but a condition or a scrap stays with the clause that it leads to."""
    comma = ", " if sentence.isascii() else "，"
    points: list[str] = []
    unfinished = False
    for clause in _split(sentence, r"，|,(?!\d)"):
        scrap = given.new_length(clause) < 3 or _CONTINUES.match(clause) or _EXAMPLE.match(clause)
        if points and (unfinished or scrap):
            points[-1] += comma + clause
        else:
            points.append(clause)
        unfinished = given.new_length(points[-1]) < 3 or bool(_DEPENDENT.search(clause))
    return [Item(text, size=math.sqrt(max(given.new_length(text), 4))) for text in points]


def _split(text: str, separator: str) -> list[str]:
    """Split outside brackets and quotation marks."""
    cuts = [found.span() for found in re.finditer(f"{_BRACKETED}|(?P<cut>{separator})", text) if found["cut"]]
    pieces = (text[start:end].strip() for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(text), 0)]))
    return [piece for piece in pieces if _has_content(piece)]


def length(text: str) -> int:
    return len(re.sub(r"[A-Za-z]+\s*", "字字字", re.sub(_BRACKETED, "", text)))


def _has_content(text: str) -> bool:
    return any(character.isalnum() or character in "√×✓✗" for character in text)
