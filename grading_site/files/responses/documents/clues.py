"""What a line's words say about it: the question that it is about, or that it is a title or a heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import NamedTuple

from grading_site import richtext
from grading_site.files.responses.documents.lines import Line
from grading_site.files.responses.documents.stems import TELLING_CHARS, Stem, Text, terms
from grading_site.files.responses.labels import HAN_NUMBERS
from grading_site.outline import section_ordinal

SHORT_LINE = 40
# This many terms in common may be chance.
CHANCE = 1.5

_KIND = re.compile(
    ".{0,3}(?:选|计算|分析|材料|应用|阅读|解答|简述)题|(?:[单多不].{1,2})?(?:选择|判断|填空|[简问]答|论述)题?|名词解释"
)
_TITLE = re.compile("作业|练习|习题|报告|第.{1,2}[章节讲]")


class Vocabulary:
    def __init__(self, stems: Sequence[Stem], answers: Iterable[Sequence[str]] = ()) -> None:
        """A question's terms are its stem's and standard answer's, and those that the class's `answers` share."""
        uses, most = Counter[tuple[str, Stem]](), Counter[str]()
        for texts in answers:
            uses.update((term, stem) for stem, text in zip(stems, texts, strict=True) for term in terms(text))
        for (term, _stem), count in uses.items():
            most[term] = max(most[term], count)
        known = {(term, stem) for (term, stem), count in uses.items() if count > max(1, most[term] / 3)}
        self.is_telling = bool(known) or any(stem.question.reference for stem in stems)
        for stem in stems:
            key = terms(" ".join([stem.question.reference, *stem.question.options]))
            known |= {(term, stem) for term in stem.terms | key}
        self.stems = defaultdict(list)
        for term, stem in known:
            self.stems[term].append(stem)

    def misfits(self, text: str, questions: Sequence[Sequence[Stem]]) -> list[float]:
        """How much worse each question fits than the best: 2.5 for no term against two, 4 for four against twenty.

        A term that several questions have is shared among them. The last figure is for a question with no terms.
        """
        shares: dict[Stem, float] = defaultdict(float)
        for term in sorted(self.stems.keys() & terms(text)):
            for stem in self.stems[term]:
                shares[stem] += 1 / len(self.stems[term])
        hits = [*(sum(shares.get(stem, 0) for stem in parts) for parts in questions), 0]
        best = max(hits)
        return [3 * log((best + CHANCE) / (each + CHANCE)) for each in hits]


class Clues(NamedTuple):
    """`above` are the questions whose heading or material the line copies. An aside is short, and about none."""

    misfits: list[float]
    likely: list[int]
    above: set[int]
    is_heading: bool
    is_title: bool
    is_aside: bool
    is_common: bool


class Outline:
    """The questions to divide a text among, each as its parts. Most of the class have the `common` lines."""

    def __init__(self, questions: Sequence[Sequence[Stem]], numbers: Sequence[int], common: Collection[str]) -> None:
        self.questions, self.numbers, self.common = questions, numbers, common
        self.firsts = [parts[0].question for parts in questions]
        # The number and the name of each section, by its first question.
        self.ordinals, self.names = dict[int, int](), dict[int, str]()
        self.printed: dict[str, set[int]] = defaultdict(set)
        for at, question in enumerate(self.firsts):
            self.printed[Text(richtext.to_text(question.material)).letters].add(at)
            if section := question.section:
                self.printed[Text(section.heading + section.instruction).letters].add(at)
                if not at or section != self.firsts[at - 1].section:
                    self.ordinals[at] = HAN_NUMBERS.find((ordinal := section_ordinal(section.heading)) or "-") + 1
                    self.names[at] = Text(section.heading).letters.removeprefix(ordinal)

    def clues(self, text: Text, line: Line, vocabulary: Vocabulary) -> Clues:
        letters = text.letters[text.index(line.body) : text.index(line.end)]
        is_han = line.style.startswith(("一", "(一", "第一大"))
        may_head = (is_han or not line.style) and len(letters) > 1
        is_kind = may_head and bool(_KIND.fullmatch(letters))
        above = {at for at, name in self.names.items() if may_head and name.startswith(letters)}
        if is_han and (is_kind or not line.own):
            above |= {at for at, ordinal in self.ordinals.items() if ordinal == line.number}
        is_heading = is_kind or bool(above)
        # After (1) or 答：, the material's words are quoted in an answer.
        if len(letters) >= TELLING_CHARS and not (line.copies or re.search(r"\(0|答", line.style)):
            above = above.union(*(questions for printed, questions in self.printed.items() if letters in printed))
        *misfits, telling = vocabulary.misfits(line.own, self.questions)
        likely = [at for at in sorted(range(len(misfits)), key=misfits.__getitem__)[:2] if misfits[at] < telling]
        written = text.text[line.start : line.end].strip()
        is_short = len(written) <= SHORT_LINE and not line.is_pick and not written.endswith((":", "："))
        is_aside, is_common = is_short and telling < 2.5, written in self.common
        is_title = (is_aside and is_common) or (is_short and "。" not in written and bool(_TITLE.search(written)))
        return Clues(
            misfits, likely, above, is_heading, (is_title or not line.own) and not line.style, is_aside, is_common
        )
