"""What an exported row holds in hidden cells, and how the teacher's edits of its visible cells are merged with that.

The hidden cells are JSON, compressed and in base 64, which no spreadsheet reformats. They are checked like any input.
"""

import base64
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.amounts import MAX_POINTS
from grading_site.files.cell_text import cell_text, comparable, edited, is_similar
from grading_site.files.formatting import in_step
from grading_site.files.limits import MAX_HIDDEN_BYTES
from grading_site.files.papers.drafts import CHOICES, Draft
from grading_site.files.rubric_edits import OR, loses_hand_edits
from grading_site.files.specs import from_spec, to_spec
from grading_site.files.values import BadFile, PaperQuestion, Picture, Section
from grading_site.files.writing import MAX_CELL_CHARS
from grading_site.refusals import Refusal
from termsim_engine.scoring.rubric import Html, Question, QuestionType

PAPER_SHEET = "试卷"
INSTRUCTIONS_PREFIX = "考试说明："
NO_QUESTIONS = "（本大题暂无题目）"
VERDICT_NAMES = {"true": "对", "false": "错"}
SHORT_DIGEST = 8

# A letter first, so that no cell starts like a formula or a number.
_PREFIX = "C"
_IMAGE = re.compile(r'<img src="/pictures/([0-9a-f]{64})/"[^>]*>')


class Cells(NamedTuple):
    """A question's visible texts. Each blank's key has a cell, so that no separator has to be guessed."""

    prompt: str
    answer: str
    options: tuple[str, ...]
    blanks: tuple[str, ...]

    @classmethod
    def of(cls, question: PaperQuestion) -> "Cells":
        html, answer = question.html, question.reference
        is_blank = question.type is QuestionType.BLANK
        if question.type is QuestionType.TRUE_FALSE:
            answer = VERDICT_NAMES.get(answer, answer)
        return cls(
            cell_text(html.prompt) or question.prompt,
            "" if is_blank else OR.join(map(cell_text, html.standard_answers))[:MAX_CELL_CHARS] or answer,
            tuple(map(cell_text, html.options)) or question.options,
            tuple(answer.split("\n")) if is_blank and answer else (),
        )

    def comparable(self) -> tuple[str, ...]:
        lists = ("\0".join(map(comparable, texts)).rstrip("\0") for texts in (self.options, self.blanks))
        return comparable(self.prompt), comparable(self.answer), *lists


@dataclass(frozen=True)
class Exported:
    """A question as it was exported. `pictures` has the short digests of the whole paper's."""

    spec: Question
    position: int = 0
    label: str = ""
    material: str = ""
    section: Section | None = None
    explanation: str = ""
    pictures: tuple[str, ...] = ()

    @property
    def cells(self) -> Cells:
        return Cells.of(from_spec(self.spec))

    def encode(self) -> list[str]:
        text, size = base64.b64encode(zlib.compress(msgspec.json.encode(self))).decode(), MAX_CELL_CHARS - len(_PREFIX)
        return [_PREFIX + text[start : start + size] for start in range(0, len(text), size)]

    def with_html(self, change: Callable[[str], str]) -> "Exported":
        old = self.spec.html
        html = Html(
            prompt=change(old.prompt),
            options=tuple(map(change, old.options)),
            standard_answers=tuple(map(change, old.standard_answers)),
        )
        return replace(self, spec=replace(self.spec, html=html), material=change(self.material))

    def place_pictures(self, draft: Draft, in_workbook: Mapping[str, Picture]) -> "Exported":
        """Pictures are found by content, since they need not move with their rows. New ones replace missing ones."""
        added = [each.digest for each in draft.pictures if each.digest[:SHORT_DIGEST] not in self.pictures]
        shown = richtext.picture_digests(self.material + self.spec.html.joined)
        missing = [digest for digest in shown if digest not in in_workbook]
        instead = dict(zip(missing, chain(added, repeat("")), strict=False))
        draft.pictures = [in_workbook[digest] for digest in dict.fromkeys(shown + added) if digest in in_workbook]
        if len(missing) > len(added):
            draft.doubts.append(_("One of its pictures is no longer in the workbook."))

        def replaced(image: re.Match[str]) -> str:
            digest = instead.get(image[1], image[1])
            return digest and image[0].replace(image[1], digest)

        return self.with_html(lambda html: richtext.clean(_IMAGE.sub(replaced, html))) if missing else self

    def merge_into(self, draft: Draft) -> None:
        """`draft` has the visible cells. Where they were edited they win, and `to_spec` keeps what still applies."""
        spec, was = self.spec, self.cells.comparable()
        now = Cells(draft.prompt, draft.answer, tuple(draft.options), tuple(draft.blanks)).comparable()
        draft.type, draft.exact = draft.type or spec.type, spec
        if comparable(draft.explanation) == comparable(self.explanation):
            draft.explanation = self.explanation
        if (draft.type, now) == (spec.type, was) and 0 < (draft.points or 0) <= MAX_POINTS:
            question = from_spec(spec, label=draft.label, explanation=draft.explanation)
            draft.finished = replace(question, max_score=draft.points)
            draft.prompt, draft.answer, draft.explanation, draft.options, draft.blanks = "", "", "", [], []
            return
        if draft.answer and now[-1] == was[-1]:
            draft.blanks = []
        self._merge_texts(draft)
        reread = replace(from_spec(spec), type=draft.type, reference=draft.answer)
        if loses_hand_edits(spec, to_spec(replace(reread, html=Html()))):
            draft.doubts.append(_("Its standard answer was edited, so its scoring points were drafted again."))

    def _merge_texts(self, draft: Draft) -> None:
        old = self.spec.html
        # An option that is only a picture has an empty cell.
        pictured = [place for place, html in enumerate(old.options, 1) if html and not cell_text(html)]
        draft.options += [""] * (max(pictured, default=0) - len(draft.options))
        if draft.type not in CHOICES and self.spec.type in CHOICES:
            draft.options = []
        [prompt] = _edited_texts([old.prompt], [draft.prompt], draft)
        options = _edited_texts(old.options, draft.options, draft)
        is_open = draft.type is QuestionType.OPEN
        answers = _edited_texts(old.standard_answers, draft.answer.split(OR), draft) if is_open else ()
        draft.html = Html(prompt=prompt, options=options, standard_answers=answers)
        draft.prompt, draft.options = richtext.to_text(prompt), list(map(richtext.to_text, options))
        draft.answer = OR.join(map(richtext.to_text, answers)) or draft.answer

    def finish(self, draft: Draft) -> None:
        """Once `draft` has its section and material, drop the exported pictures that it no longer shows."""
        shown = richtext.picture_digests(draft.material + (draft.finished or draft).html.joined)
        pictures = [
            one for one in draft.pictures if one.digest in shown or one.digest[:SHORT_DIGEST] not in self.pictures
        ]
        draft.pictures = pictures
        if draft.finished:
            draft.finished = replace(
                draft.finished, section=draft.section, material=draft.material, pictures=tuple(pictures)
            )


def edited_html(html: str, text: str, draft: Draft) -> str:
    html, lost_formatting = edited(html, text)
    if lost_formatting:
        draft.doubts.append(_("A text was edited, and its formatting could not be kept."))
    return html


def _edited_texts(old: Sequence[str], texts: Sequence[str], draft: Draft) -> tuple[str, ...]:
    """A text that has only moved takes its formatting along."""
    by_text = {comparable(cell_text(html)): html for html in old}

    def merged(text: str, html: str) -> str:
        is_moved = text and comparable(cell_text(html)) != comparable(text) and comparable(text) in by_text
        return by_text[comparable(text)] if is_moved else edited_html(html, text, draft)

    return tuple(map(merged, texts, chain(old, repeat(""))))


class ExportedRows:
    """One sheet's hidden cells. `rows` gives each row's."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        self._room, self._clean = MAX_HIDDEN_BYTES, cache(richtext.clean)
        self._read = {text: self._decode(text) for text in dict.fromkeys(map(_joined, rows)) if text}
        cells = [(each.cells.comparable(), each) for each in self._read.values() if each]
        self._by_cells, self._by_prompt = dict(cells), {texts[0]: each for texts, each in cells}

    def is_damaged(self, hidden: Sequence[str]) -> bool:
        return any(hidden) and self._read.get(_joined(hidden)) is None

    def find(self, hidden: Sequence[str], cells: Cells) -> Exported | None:
        """A row may have been sorted without its hidden cells, or copied and overwritten with another question."""
        own, now = self._read.get(_joined(hidden)), cells.comparable()
        was = own.cells.comparable() if own else ()
        if was == now or not any(hidden):
            return own
        if now in self._by_cells or (was[:1] != now[:1] and now[0] in self._by_prompt):
            return self._by_cells.get(now) or self._by_prompt[now[0]]
        if own and (is_similar(was[0], now[0]) or is_similar("".join(was), "".join(now))):
            return own
        return None

    def _decode(self, text: str) -> Exported | None:
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(text), self._room + 1)
            self._room -= len(data)
            if self._room < 0:
                message = _("The workbook's hidden cells unpack to more than %(size)d MB.")
                raise BadFile(message % {"size": MAX_HIDDEN_BYTES // 2**20})
            exported = msgspec.json.decode(data, type=Exported).with_html(self._clean)
            # The formatted texts decide the plain ones, so that nothing is graded on words that no cell shows.
            return replace(exported, spec=in_step(exported.spec)) if _has_sane_numbers(exported.spec) else None
        except (ValueError, ArithmeticError, RecursionError, zlib.error, msgspec.MsgspecError, Refusal):
            return None


def _joined(cells: Sequence[str]) -> str:
    return "".join(cell.strip().removeprefix(_PREFIX) for cell in cells)


def _has_sane_numbers(spec: Question) -> bool:
    """Safe to calculate with. The site's own limits are checked when the question is stored or graded."""
    numbers = [spec.max_score, spec.step, *spec.rubric.amounts, spec.key.partial_points if spec.key else Decimal(0)]
    tolerance = spec.key.tolerance if spec.key else Decimal(0)
    is_short = all(each.is_finite() and abs(int(each.as_tuple().exponent)) <= 30 for each in (*numbers, tolerance))
    return is_short and all(0 <= number <= MAX_POINTS for number in numbers) and spec.max_score >= Decimal("0.01")
