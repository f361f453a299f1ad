"""Which question each column of a row-per-student file answers."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from grading_site.files.headings import half_width
from grading_site.files.values import PaperQuestion
from termsim_engine.text.normalize import normalize

ALIKE = 0.8
STEM_CHARS = 200

_NUMBERING = re.compile(r"^\W*(?:第\s*\d+\s*题|[qt]?\s*\d+\s*[.、:)](?!\d))")
_NOTES = re.compile(r"[(\[【][^()\[\]【】]{0,8}(?:\d分|题|必填|选填|单选|多选)[)\]】]")
_BY_NUMBER = re.compile(
    r"(?:response|answer|question|q|t|作答|回答|答案|答题|解答|题目|试题|问题|题|第)?[\s.]*(\d{1,4})\s*(?:题|[.、])?\s*(?:答案|作答|回答|answer)?"
)
_MARK = re.compile(
    r"[\s_:-]*[(\[【]?(?:教师|老师|人工)?(?:得分|评分|分数|打分|mark|score|grade)[)\]】]?$|\s*/\s*\d+\.\d+$"
)


class QuestionFinder:
    def __init__(self, questions: Sequence[PaperQuestion]) -> None:
        self._stems = [_stem(question.prompt) for question in questions]
        labels = [_label(question.label) for question in questions]
        # Where numbering restarts in each section, or is missing, a number can only mean the position.
        if not all(labels) or len(set(labels)) < len(labels):
            labels = [str(position) for position in range(1, len(labels) + 1)]
        self._positions = {label: position for position, label in enumerate(labels, 1)}

    def by_number(self, text: str) -> int | None:
        return self._positions.get(_label(text))

    def by_heading(self, heading: str) -> int | None:
        """A survey numbers its own questions, so a number counts only in a heading that has no stem."""
        folded = half_width(heading).lower()
        if folded.startswith("response") and (match := _BY_NUMBER.fullmatch(folded)):
            return int(match[1]) if 0 < int(match[1]) <= len(self._stems) else None
        return self.by_number(heading) or self.by_stem(heading)

    def by_stem(self, text: str) -> int | None:
        """The one question whose stem this is, allowing for cuts and small edits. None if two fit equally."""
        wanted = _stem(_NUMBERING.sub("", half_width(text).lower()))
        ranked = sorted(
            ((_likeness(wanted, stem), position) for position, stem in enumerate(self._stems, 1)), reverse=True
        )
        tied = [position for likeness, position in ranked if likeness == ranked[0][0] >= ALIKE]
        if len(tied) > 1 and (numbering := _NUMBERING.match(half_width(text).lower())):
            numbered = self.by_number(re.sub(r"\D", "", numbering[0]))
            return numbered if numbered in tied else None
        return tied[0] if len(tied) == 1 else None


def marked_part(heading: str) -> str | None:
    """For a heading such as 第3题得分, what it is the mark of: an empty text if it says only 得分."""
    folded = half_width(heading).lower()
    return folded[: match.start()] if (match := _MARK.search(folded[:STEM_CHARS])) else None


def _label(text: str) -> str:
    folded = half_width(text).lower().strip("()")
    match = _BY_NUMBER.fullmatch(re.sub(r"^(\d+)\.0+$", r"\1", folded[:30]))
    return str(int(match[1])) if match else folded


def _stem(text: str) -> str:
    return re.sub(r"[\W_]", "", _NOTES.sub("", normalize(text[: 5 * STEM_CHARS]).text.lower()))[:STEM_CHARS]


def _likeness(heading: str, stem: str) -> float:
    shorter, longer = sorted((heading, stem), key=len)
    if not shorter:
        return 0
    if shorter in longer and (
        len(shorter) >= 6 or (shorter == stem and len(stem) >= 2 and len(heading) <= len(stem) + 6)
    ):
        return ALIKE + (1 - ALIKE) * len(shorter) / len(longer)
    matcher = SequenceMatcher(None, heading, stem, autojunk=False)
    return matcher.ratio() if matcher.real_quick_ratio() >= ALIKE and matcher.quick_ratio() >= ALIKE else 0
