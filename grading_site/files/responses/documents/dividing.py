"""One student's text, divided among the paper's questions."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from grading_site.files.responses.compounds import divide
from grading_site.files.responses.documents.clues import SHORT_LINE, Outline, Vocabulary
from grading_site.files.responses.documents.lines import Line, read_lines, with_picks_numbered
from grading_site.files.responses.documents.owners import COMMON
from grading_site.files.responses.documents.readings import MARGIN, RARE, SLIGHT, Reading, Span, best_reading
from grading_site.files.responses.documents.stems import NOTE, Stem, Text
from grading_site.files.responses.documents.unpacking import PICTURE, UNREAD
from grading_site.files.responses.labels import label_in
from grading_site.files.values import PaperQuestion
from grading_site.outline import main_questions, split_label
from termsim_engine.scoring.rubric import QuestionType

SAMPLE = 60

_ANSWER_LABEL = re.compile(rf"(?i)\A(?:{NOTE.pattern}\s+)?(?:[【\[]?(?:答案?|解答?|回答|answer)\s*[:：】\]]+)?\s*")
# 学习通 exports the student's answer with the key, the score and the teacher's comment below it.
_EXPORTED = re.compile(
    r"(?:学生|我的)答案\s*[:：](.*?)(?:\s(?:(?:正确|参考|标准)答案|(?:答案)?解析|(?:学生)?得分|(?:教师)?[批评]语)\s*[:：]|\Z)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Division:
    """A text for each question. If there are `doubts`, the indexes of those that may be wrong, it is a suggestion."""

    texts: list[str]
    doubts: set[int]


class Divider:
    def __init__(self, questions: Sequence[PaperQuestion], texts: Collection[str]) -> None:
        """`texts` are the whole class's. They show the title and instructions, and the terms of each answer."""
        uses = Counter(line for text in texts for line in set(map(str.strip, text.split("\n"))))
        self.common = {line for line, count in uses.items() if count >= max(COMMON, len(texts) / 2)}
        self.mains = [[Stem(part) for part in main.questions] for main in main_questions(questions)]
        self.stems = [stem for parts in self.mains for stem in parts]
        printed = (label_in(split_label(parts[0].question.label)[0]) or "" for parts in self.mains)
        numbers = [int(label) if label.isdecimal() else place for place, label in enumerate(printed, 1)]
        self.outline = Outline(self.mains, numbers, self.common)
        self.parts = [Outline([[one] for one in parts], range(1, len(parts) + 1), ()) for parts in self.mains]
        self.vocabulary = Vocabulary(self.stems)
        sample = map(self.divide, list(dict.fromkeys(texts))[: SAMPLE * (len(questions) > 1)])
        self.vocabulary = Vocabulary(self.stems, [each.texts for each in sample if not each.doubts])

    def divide(self, written: str) -> Division:
        text = Text(with_picks_numbered(written) if len(self.mains) > 1 else written)
        lines = list(read_lines(text, self.mains))
        reading = self._reading(text, lines) if len(self.mains) > 1 else Reading(0, self._whole(text, lines))
        texts, doubts = list[str](), set[int]()
        for at, parts in enumerate(self.mains):
            span = reading.spans.get(at)
            found = self._parts(text, span, at) if len(parts) > 1 else _single(text, lines, span, at, parts[0])
            doubts |= {len(texts) + part for part in (range(len(parts)) if at in reading.doubts else found.doubts)}
            texts += found.texts
        own = "\n".join(line for line in written.split("\n") if line.strip() not in self.common)
        if _pictures(own) - _pictures("".join(texts)):
            return Division(texts, set(range(len(texts))))
        return Division(texts, {*doubts, *self._misplaced(texts)} if len(texts) > 1 else set())

    def _whole(self, text: Text, lines: Sequence[Line]) -> dict[int, Span]:
        """But for a title that most of the class have, or that stands above the copied stem or a label."""
        span, is_below_titles = None, True
        for index, line in enumerate(lines):
            if line.copies and len(self.stems) == 1:
                return {0: Span(index, line.copies[0].end)}
            clues, written = self.outline.clues(text, line, self.vocabulary), text.text[line.start : line.end].strip()
            is_label = line.style == "答:" or (line.number == 1 and not line.is_weak and not clues.is_heading)
            if (
                is_below_titles
                and is_label
                and not any(each.number == 2 and each.style == line.style for each in lines)
            ):
                return {0: Span(index, line.body if len(self.stems) == 1 else line.start)}
            is_short = len(written) <= SHORT_LINE and not re.search(r"[。，；,;]|[:：]$|^答|\[", written)
            span = span or (None if is_short and clues.is_common else Span(index, line.start))
            is_below_titles = is_below_titles and (clues.is_title or clues.is_heading)
            if not (is_short or clues.is_common):
                break
        return {0: span or Span(0, 0)} if lines else {}

    def _reading(self, text: Text, lines: Sequence[Line]) -> Reading:
        """A bare 1. 2. 3. may be one answer's points, so its words must show that they are different questions'."""
        reading = best_reading(self.outline, lines, [self.outline.clues(text, one, self.vocabulary) for one in lines])
        items = [lines[span.line] for span in reading.spans.values()]
        is_list = len(items) > 1 and [line.number for line in items] == list(range(1, len(items) + 1))
        is_bare = not any(
            one.copies or one.is_pick or one.own[:1] in "(（" or re.search("[题问答q]", one.style) for one in items
        )
        if not (is_list and is_bare and self.vocabulary.is_telling):
            return reading
        answers = {at: text.text[span.start : span.end] for at, span in reading.spans.items()}
        misfits = {at: self.vocabulary.misfits(answer, self.mains) for at, answer in answers.items()}
        gain, only = min(
            (sum(row[one] - row[at] for at, row in misfits.items()), one) for one in range(len(self.mains))
        )
        is_one = gain < 0 and not any(row[only] for row in misfits.values())
        spans = {only: Span(lines.index(items[0]), items[0].start)} if is_one else reading.spans
        return Reading(0, spans, reading.doubts.union(reading.spans if gain < RARE else ()))

    def _parts(self, text: Text, span: Span | None, at: int) -> Division:
        outline, piece = self.parts[at], text.text[span.start : span.end] if span else ""
        piece = exported[0] if len(exported := _EXPORTED.findall(piece)) == 1 else piece
        text = Text(re.sub(rf"(?m)^{self.outline.numbers[at]}[.．、 ]?(?=[(（]\w\w?[)）])", "", piece.strip()))
        lines = list(read_lines(text, outline.questions))
        clues = [outline.clues(text, line, self.vocabulary) for line in lines]
        is_copied = any(line.copies for line in lines) or any(clue.above for clue in clues[:1])
        texts = None if is_copied else divide(text.text, outline.firsts)
        if texts and (all(texts) or "\n" not in text.text):
            return Division([_answer(each, (), stem) for each, stem in zip(texts, self.mains[at], strict=True)], set())
        reading = best_reading(outline, lines, clues)
        found = [_single(text, lines, reading.spans.get(part), part, stem) for part, stem in enumerate(self.mains[at])]
        doubts = {*reading.doubts, *(part for part, each in enumerate(found) if each.doubts)}
        return Division([each.texts[0] for each in found], doubts)

    def _misplaced(self, texts: Sequence[str]) -> Iterator[int]:
        """Answers that read like another question's, or have a sentence or a picture that a blank one may lack."""
        questions, blank = [[stem] for stem in self.stems], [at for at, text in enumerate(texts) if not text]
        for at, text in enumerate(texts):
            if (misfits := self.vocabulary.misfits(text, questions))[at] >= MARGIN:
                yield from (at, misfits.index(0))
            if others := [other for other in blank if misfits[other] < misfits[at] - SLIGHT]:
                yield from (at, *others)
            for sentence in re.split("[。\n]", text) if blank else ():
                misfits, has_picture = self.vocabulary.misfits(sentence, questions), bool(_pictures(sentence))
                if others := [other for other in blank if has_picture or misfits[at] - misfits[other] >= RARE]:
                    yield from (at, *others)


def _single(text: Text, lines: Sequence[Line], span: Span | None, at: int, stem: Stem) -> Division:
    copy = lines[span.line].copies.get(at) if span else None
    answer = _answer(text.text[span.start : span.end], copy.fills if copy else (), stem) if span else ""
    # A choice may have been only made bold, and a stem that was changed may hide its answer.
    is_missed = stem.is_picked and (stem.letters and stem.letters in Text(answer).letters if answer else copy)
    return Division([answer], {0} if is_missed or "____" in answer else set())


def _answer(piece: str, fills: Sequence[str], stem: Stem) -> str:
    """Without the copied options, and 答：."""
    if exported := _EXPORTED.search(piece):
        return exported[1].strip()
    if any(fills) and stem.question.type is QuestionType.BLANK:
        return "\n".join([*fills, _ANSWER_LABEL.sub("", piece.strip())]).rstrip()
    answer = _ANSWER_LABEL.sub("", stem.without_options("\n".join([*filter(None, fills), piece.strip()])))
    return answer if stem.question.type is QuestionType.OPEN else answer.rstrip("，、；").lstrip("） ")


def _pictures(text: str) -> Counter[str]:
    return Counter(PICTURE.findall(text) + [UNREAD] * text.count(UNREAD))
