"""Material that several questions share. It goes with each, since a question is shown and graded alone."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading_site.files.lines import Line
from grading_site.files.notices import excerpt
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.blocks import has_answer_or_options
from grading_site.files.papers.prose.labels import awaits_answer, starts_with_label
from grading_site.files.papers.prose.numbers import HAN_DIGITS

PASSAGE_CHARS = 80

CASE = re.compile(rf"\s*[【(（]?(?:案例|(?i:passage|case))\s*[{HAN_DIGITS}\dA-D](?![\da-z中的说表])")
_SPAN = re.compile(r"(?:回答|完成|据此|(?i:questions))\D{0,8}(\d{1,3})\s*(?:[-~～—－至、和]{1,2}|to|and)\s*(\d{1,3})")
_SHARED_STEM = re.compile(r"(\d{1,3})\s*[-~～—]\s*(\d{1,3})\s*题共用")
_INTRODUCES = re.compile(r"^\W*(?:[一二三四五]\W)?(?:阅读|读).{0,20}(?:回答|完成).{0,12}题")


@dataclass(frozen=True)
class Passage:
    lines: list[Line]

    def serves(self, label: str) -> bool:
        """It may name its questions: 据此完成2～3题."""
        span = next(filter(None, (_span(line.text) for line in self.lines)), None)
        return bool(self.lines) and not (span and label.isdecimal() and int(label) > int(span[2]))

    def put_before(self, draft: Draft) -> None:
        text = "\n".join(line.text.strip() for line in self.lines)
        draft.prompt = f"{text}\n{draft.prompt}"
        draft.pictures[:0] = [picture for line in self.lines for picture in line.pictures]
        draft.doubts += [doubt for line in self.lines for doubt in line.doubts]
        draft.doubts.append(_("The material above it, “%(text)s”, was made part of it.") % {"text": excerpt(text)})


def introduces_passage(text: str) -> bool:
    return bool(_span(text) or CASE.match(text) or _INTRODUCES.match(text))


def split_off_passage(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """A question's own lines, and the material for the next questions that stands after them."""
    texts = [line.text for line in lines]
    after_options = _after_options(texts)
    for index in range(1, len(texts)):
        if _span(texts[index]) or (introduces_passage(texts[index]) and _is_complete(texts[:index])):
            start = min(index, after_options)
            return lines[:start], lines[start:]
    if sum(map(len, texts[after_options:])) >= PASSAGE_CHARS:
        return lines[:after_options], lines[after_options:]
    return lines, []


def _is_complete(texts: list[str]) -> bool:
    return has_answer_or_options(texts) or awaits_answer(texts[-1])


def _after_options(texts: list[str]) -> int:
    """The line after the last option, if nothing labelled comes later."""
    options = [] if any(map(starts_with_label, texts)) else split_options("\n".join(texts))[1]
    return len(texts) - (options[-1].count("\n") if options else 0)


def _span(text: str) -> re.Match[str] | None:
    return _SPAN.search(text) or _SHARED_STEM.search(text)
