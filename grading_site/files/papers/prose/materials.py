"""Material that several questions share."""

import re
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.lines import GAP, plain
from grading_site.files.notices import excerpt
from grading_site.files.papers.blanks import SPEAKS_OF_UNDERLINE, UNDERLINED
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.options import split_options
from grading_site.files.papers.prose.cues import SERVES
from grading_site.files.papers.prose.numbers import Family, Number
from grading_site.files.papers.prose.search import Step, text_of
from grading_site.files.papers.source import Source
from grading_site.files.values import BadFile
from termsim_engine.scoring.rubric import QuestionType

CONTEXT_CHARS = 120

_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?]) ")


@dataclass
class Material:
    steps: list[Step] = field(default_factory=list)
    is_used: bool = False
    first: Draft | None = None
    """The first question that it was given to."""
    source: Source = field(default_factory=Source)
    html: str = ""

    def serves(self, number: Number | None) -> bool:
        """It may name its questions: 据此完成2～3题."""
        named = next(
            filter(None, (SERVES.search(s.span.text) for s in self.steps if "introduces" in s.span.cues)), None
        )
        is_shown = any(step.span.text.strip() or step.span.line.pictures for step in self.steps)
        return is_shown and not (named and number and number.value > int(named[2]))

    def options(self) -> list[str]:
        """The list that its questions choose from, if it has one."""
        lettered = [s for s in self.steps if s.span.numbers and s.span.numbers[0].family is Family.LETTER]
        return split_options(text_of([step for step in lettered if len(step.span.text.strip()) > 1]))[1]

    def around(self, label: str) -> str:
        """The sentence in which the gap with this number stands, as far as the gaps on either side."""
        for at, step in enumerate(self.steps):
            if step.span.cues & {"gap", "listed_gap"} and step.span.numbers[0].label == label:
                before, after = (
                    "".join(
                        s.span.text
                        for s in self.steps[max(near, 0) : near + 1]
                        if s.span.line is step.span.line and s is not step
                    )
                    for near in (at - 1, at + 1)
                )
                lead, tail = _SENTENCE_END.split(before[-CONTEXT_CHARS:]), _SENTENCE_END.split(after[:CONTEXT_CHARS])
                above = f"{self.steps[at - 1].span.line.text}\n" if at and not (before or after) else ""
                return plain(f"{above}{lead[-1]}({label}){GAP}{tail[0]}")
        return ""

    def give_to(self, draft: Draft) -> None:
        lines = [step.span.line for step in self.steps if not step.span.index]
        has_gaps = any(step.span.cues & {"gap", "listed_gap"} for step in self.steps)
        text = text_of(self.steps)
        wants_keys = draft.type is QuestionType.BLANK and not (draft.is_answered or has_gaps)
        if wants_keys and UNDERLINED.search(text) and not SPEAKS_OF_UNDERLINE.search(draft.prompt):
            # Its underlined words may be the keys, which are only taken out of a stem.
            draft.prompt = f"{text}\n{draft.prompt}"
            draft.pictures += [picture for line in lines for picture in line.pictures]
            return
        if not self.first:
            self.first = draft
            for line in lines:
                self.source.add(line)
                draft.doubts += line.doubts
            self.html = material_html(text, self.source)
            if below := "".join(map(self.source.place, list(self.source.unplaced))):
                self.html += f"<p>{below}</p>"
            if text and not has_gaps and not any(s.span.cues & {"introduces", "material_mark"} for s in self.steps):
                draft.doubts.append(_("“%(text)s”, above it, was taken as a material.") % {"text": excerpt(text)})
        draft.material = self.html
        draft.pictures += self.source.pictures.values()


def material_html(text: str, source: Source) -> str:
    if len(text) > MAX_ANSWER_CHARS:
        message = _("The material “%(text)s” has more than %(limit)d characters.")
        raise BadFile(message % {"text": excerpt(text), "limit": MAX_ANSWER_CHARS})
    return source.html(plain(text))
