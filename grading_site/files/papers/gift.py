"""Moodle's GIFT format."""

import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.lines import GAP
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.wording import verdict, without_answer_label
from grading_site.files.webpages import html_text
from termsim_engine.scoring.rubric import QuestionType

# An escaped character is set aside as a non-character while the syntax is read.
_ESCAPES = {f"\\{char}": chr(0xFDE0 + index) for index, char in enumerate("\\~=#{}:n")}
_RESTORED = {ord(stand_in): "\n" if escape == "\\n" else escape[1] for escape, stand_in in _ESCAPES.items()}
_ANSWERS = re.compile(r"\{\s*+(?:[=~#][^{}]*|(?:T|F|TRUE|FALSE)\s*(?:#[^{}]*)?)?\}", re.IGNORECASE)
_TITLE = re.compile(r"\A::.*?::\s*", re.DOTALL)
_BRACES = re.compile(r"\{([^{}]*)\}")
_CHOICE = re.compile(r"([=~])\s*(?:%(-?[\d.]{1,12})%)?([^=~#]*)(?:#[^=~]*)?")


class _Choice(NamedTuple):
    sign: str
    share: str
    text: str


def _blocks(text: str) -> list[str]:
    text = re.sub(r"\\[\\~=#{}:n]", lambda match: _ESCAPES[match[0]], text)
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith(("//", "$CATEGORY"))]
    return [block.strip() for block in re.split(r"\n\n+|(?<=\})\n(?=::)", "\n".join(lines)) if block.strip()]


def is_gift(text: str) -> bool:
    blocks = _blocks(text)
    marked = sum(1 for block in blocks if _ANSWERS.search(block))
    return 2 * marked > len(blocks) and not re.search(r"答案?[:：】]", _BRACES.sub("", "\n".join(blocks)))


def read(text: str) -> DraftPaper:
    paper = DraftPaper()
    for block in _blocks(text):
        stem, *rest = _BRACES.split(_TITLE.sub("", block))
        if not rest:
            paper.leave_out(_plain(stem))
        elif len(rest) > 2 and all(text.startswith("\n") for text in rest[1:-1:2]):
            # Several questions with no empty line between them.
            for prompt, body in zip([stem, *rest[1::2]], rest[::2], strict=False):
                paper.add(_draft(_plain(prompt), body))
        else:
            paper.add(_with_gaps(stem, bodies=rest[::2], texts=rest[1::2]))
        if rest and "<img" in block:
            paper.questions[-1].doubts.append(_("It has a picture that could not be read."))
    return paper


def _with_gaps(stem: str, bodies: list[str], texts: list[str]) -> Draft:
    """Answers within the text leave gaps in it."""
    prompt = _plain(GAP.join([stem, *texts]) if len(bodies) > 1 or texts[0].strip() else stem)
    draft, *others = (_draft(prompt, body) for body in bodies)
    if others:
        keys = [each.blanks or [each.options[index] for index in each.correct] for each in (draft, *others)]
        draft = Draft(prompt=prompt, type=QuestionType.BLANK, blanks=["|".join(key) for key in keys])
        draft.doubts.append(_("Its embedded answers were turned into plain blanks."))
    return draft


def _draft(prompt: str, body: str) -> Draft:
    body, _marker, feedback = body.strip().partition("####")
    draft = Draft(prompt=prompt, explanation=_plain(feedback))
    choices = [_Choice(sign, share, _plain(text)) for sign, share, text in _CHOICE.findall(body)]
    if not body.strip():
        draft.type = QuestionType.OPEN
        draft.take_feedback_as_answer()
        draft.answer = without_answer_label(draft.answer)
    elif body.startswith("#"):
        _read_number(draft, body)
    elif verdict(body.partition("#")[0]):
        draft.type, draft.answer = QuestionType.TRUE_FALSE, body.partition("#")[0]
    elif any(choice.sign == "~" for choice in choices):
        _read_choices(draft, choices)
    elif "->" in body:
        pairs = (choice.text.partition("->") for choice in choices)
        draft.take_as_open("matching", [(left.strip(), right.strip()) for left, _arrow, right in pairs])
    else:
        right = [choice.text for choice in choices if choice.share in ("", "100")]
        draft.type, draft.blanks = QuestionType.BLANK, ["|".join(right) or _plain(body)]
    return draft


def _read_number(draft: Draft, body: str) -> None:
    first = re.split(r"[#=]", body.lstrip("#= \n").removeprefix("%100%"))[0]
    value, _colon, tolerance = first.partition(":")
    draft.type, draft.blanks = QuestionType.BLANK, [_plain(value)]
    if tolerance.strip(" \n0.") or ".." in value:
        draft.doubt_tolerance()


def _read_choices(draft: Draft, choices: list[_Choice]) -> None:
    marked = [index for index, choice in enumerate(choices) if choice.sign == "=" and choice.share in ("", "100")]
    earning = [index for index, choice in enumerate(choices) if read_amount(choice.share)]
    draft.options, draft.correct = [choice.text for choice in choices], marked or earning
    draft.type = QuestionType.MULTIPLE if len(draft.correct) > 1 else QuestionType.SINGLE


def _plain(text: str) -> str:
    text = text.strip().translate(_RESTORED)
    if text.startswith("[html]"):
        return html_text(text.removeprefix("[html]"))
    return re.sub(r"^\[(?:plain|moodle|markdown)\]", "", text)
