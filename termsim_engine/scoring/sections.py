"""The parts of a standard answer, such as 原因 and 措施 or （1） and （2）, and the cutting of a long item."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from termsim_engine.scoring import outline
from termsim_engine.scoring.instructions import WEIGHT, amount
from termsim_engine.scoring.outline import Item, PromptVocabulary

_NAME = r"(?!例如|比如|譬如|举例|即|如|注|[第其]?[一二三四五六七八九十][是:：])(?P<name>[一-鿿]{1,8})"
_TOTAL = r"[(（][\d.]{1,7}分[)）]"
_LABEL = re.compile(rf"(?:^|(?<=[。;；\n])|(?<=分[)）]))[ 　]*{_NAME}(?:{_TOTAL})?[:：]")
_HEAD = re.compile(rf"\s*(?:{_NAME}(?=(?:{_TOTAL})?[:：]))?[:：]?(?P<total>{_TOTAL})?[:：]?\s*")
# A piece that opens so leans on the one before it.
_LEANS = re.compile(
    r"[它其这该此也还又并且而但却则才就即如故]|从而|进而|因[此而]|所以|否则|同时|以[便免及致]|使|导致|造成|有?利于|前者|后者|[二两]者"
    r"|(?:it|this|they|which|and|but|so)\b",
    re.IGNORECASE,
)
_LONG_ITEM = 24
_LONG_SENTENCE = 44
_SHORTEST_PIECE = 14


@dataclass(eq=False)
class Section:
    """It spans `start` to `end` of the content. `total` is a weight written for all of it."""

    items: list[Item]
    start: int
    end: int
    label: str = ""
    number: int = 0
    total: Decimal | None = None
    text: str = field(default="", repr=False)


def sections_of(content: str, given: PromptVocabulary, breaks: Iterable[int]) -> list[Section]:
    """By labels or numbers or, if weights are written, from each weight or offset in `breaks` to the next."""
    labels, marks = list(_LABEL.finditer(content)), outline.number_marks(content)
    if len(labels) > 1 or (labels and content[: labels[0].start()].strip()):
        heads_lists = len(labels) > 1 and all(outline.opens_on_a_number(content, each.end()) for each in labels)
        if not marks or heads_lists:
            starts = sorted({0, *(label.start() for label in labels)})
            spans = pairwise([*starts, len(content)])
            return [each for start, end in spans if (each := _labelled(content[start:end], start, given)).items]
    blocks = outline.numbered(content, given)
    if not blocks and len(outline.weighed(content, whole=False)) > 1:
        spans = pairwise(sorted({0, *(weight.end() for weight in WEIGHT.finditer(content)), *breaks, len(content)}))
        runs = (Section(outline.weighed(content[start:end], whole=False), start, end) for start, end in spans)
        return [section for section in runs if section.items]
    if not blocks:
        return [Section(outline.unnumbered(content, given), 0, len(content), text=content)]
    sections, end = [], 0
    for number, block in enumerate(blocks, 1 + len(marks) - len(blocks)):
        start = content.index(block, end)
        end = start + len(block)
        label, total, body = _headed(block)
        items = outline.weighed(f"{label}：{body}" if label else body, whole=True)
        sections.append(Section(items, start, end, label, max(number, 0), total, block))
    return [section for section in sections if section.items]


def itemized(item: Item, given: PromptVocabulary) -> list[Item]:
    """All that can be counted in an item: its numbered parts, else its sentences, else its list or its clauses."""
    label, _, body = _headed(item.text)
    texts = outline.numbered(body, given) or outline.thoughts(body)
    if len(texts) == 1:
        texts = outline.list_items(body) or [each.text for each in outline.clauses(body, given)]
    return outline.cleaned([Item(_under(label, text)) for text in texts]) if len(texts) > 1 else [Item(item.text)]


def pieces(text: str, given: PromptVocabulary) -> list[str]:
    """A long item as statements that each make sense alone."""
    label, _, body = _headed(text)
    if outline.length(body) <= _LONG_ITEM:
        return [text]
    found = outline.numbered(body, given) or [
        piece for sentence in _joined(outline.thoughts(body), "；", 5) for piece in _of_sentence(sentence, given)
    ]
    return [item.text for item in outline.cleaned([Item(_under(label, piece)) for piece in found])] or [text]


def _of_sentence(sentence: str, given: PromptVocabulary) -> list[str]:
    if outline.length(sentence) <= _LONG_SENTENCE or re.search("[。;；:：]", sentence) or sentence.isascii():
        return [sentence]
    return _joined([item.text for item in outline.clauses(sentence, given)], "，", _SHORTEST_PIECE)


def _joined(texts: list[str], separator: str, shortest: int) -> list[str]:
    runs: list[list[str]] = []
    size = 0
    for at, text in enumerate(texts, 1):
        is_last_scrap = at == len(texts) and outline.length(text) < shortest
        if not runs or not (size < shortest or is_last_scrap or _LEANS.match(text)):
            runs.append([])
            size = 0
        runs[-1].append(text)
        size += 0 if outline.is_verdict(text) else outline.length(text)
    return [("; " if run[0].isascii() else separator).join(run) for run in runs]


def _labelled(text: str, start: int, given: PromptVocabulary) -> Section:
    label, total, body = _headed(text)
    weights = list(WEIGHT.finditer(body))
    if len(weights) == 1 and not total and not any(map(str.isalnum, body[weights[0].end() :])):
        total, body = amount(weights[0]), body[: weights[0].start()]
    if blocks := outline.numbered(body, given):
        items = [item for block in blocks for item in outline.weighed(block, whole=True)]
    elif WEIGHT.search(body):
        items = outline.weighed(body, whole=False)
    elif not label:
        items = outline.unnumbered(body, given)
    else:
        sentences = outline.thoughts(body)
        items = [Item(each) for each in (len(sentences) == 1 and outline.list_items(body)) or sentences]
    items = [Item(_under(label, item.text), item.weight) for item in items]
    return Section(items, start, start + len(text), label, total=total, text=text)


def _headed(text: str) -> tuple[str, Decimal | None, str]:
    """The label and the total with which `text` opens, and the rest."""
    head = _HEAD.match(text)
    if not head or not any(map(str.isalnum, text[head.end() :])):
        return "", None, text
    total = WEIGHT.match(head["total"] or "")
    return head["name"] or "", amount(total) if total else None, text[head.end() :]


def _under(label: str, text: str) -> str:
    return f"{label}：{text.strip()}" if label and not outline.is_verdict(text) else text
