"""Material that several questions share."""

import re
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.lines import Line, plain
from grading_site.files.notices import excerpt
from grading_site.files.papers.blanks import SPEAKS_OF_UNDERLINE, UNDERLINED
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.blocks import has_answer_or_options
from grading_site.files.papers.prose.labels import awaits_answer, starts_with_label
from grading_site.files.papers.prose.numbers import HAN_DIGITS
from grading_site.files.papers.source import Source
from grading_site.files.values import BadFile
from termsim_engine.scoring.rubric import QuestionType

PASSAGE_CHARS = 80

CASE = re.compile(rf"\s*[【(（]?(?:案例|(?i:passage|case))\s*[{HAN_DIGITS}\dA-D](?![\da-z中的说表])")
_SPAN = re.compile(r"(?:回答|完成|据此|(?i:questions))\D{0,8}(\d{1,3})\s*(?:[-~～—－至、和]{1,2}|to|and)\s*(\d{1,3})")
_SHARED_STEM = re.compile(r"(\d{1,3})\s*[-~～—]\s*(\d{1,3})\s*题共用")
_INTRODUCES = re.compile(r"^\W*(?:[一二三四五]\W)?(?:阅读|读).{0,20}(?:回答|完成).{0,12}题")


@dataclass
class Passage:
    lines: list[Line]
    source: Source = field(default_factory=Source)
    html: str | None = None

    def serves(self, label: str) -> bool:
        """It may name its questions: 据此完成2～3题."""
        span = next(filter(None, (_span(line.text) for line in self.lines)), None)
        return bool(self.lines) and not (span and label.isdecimal() and int(label) > int(span[2]))

    def give_to(self, draft: Draft) -> None:
        text = "\n".join(line.text for line in self.lines if line.text.strip())
        if (
            draft.type is QuestionType.BLANK
            and UNDERLINED.search(text)
            and not SPEAKS_OF_UNDERLINE.search(draft.prompt)
        ):
            # Its underlined words may be the keys, which are only taken out of a stem.
            draft.prompt = f"{text}\n{draft.prompt}"
            draft.pictures += [picture for line in self.lines for picture in line.pictures]
            return
        if self.html is None:
            for line in self.lines:
                self.source.add(line)
                draft.doubts += line.doubts
            self.html = material_html(text, self.source)
            if below := "".join(map(self.source.place, list(self.source.unplaced))):
                self.html += f"<p>{below}</p>"
            if text and not any(introduces_passage(line.text) for line in self.lines):
                draft.doubts.append(_("“%(text)s”, above it, was taken as a material.") % {"text": excerpt(text)})
        draft.material = self.html
        draft.pictures += self.source.pictures.values()


def material_html(text: str, source: Source) -> str:
    if len(text) > MAX_ANSWER_CHARS:
        message = _("The material “%(text)s” has more than %(limit)d characters.")
        raise BadFile(message % {"text": excerpt(text), "limit": MAX_ANSWER_CHARS})
    return source.html(plain(text))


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
