"""Moodle's GIFT format."""

import re
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.lines import GAP
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.moodle_answers import Answer, as_number, set_blanks, set_choices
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
_FORMAT = re.compile(r"\s*\[(html|plain|moodle|markdown)\]")
_LABEL = re.compile(r"答案?[:：】]")
_LABELLED_LINE = re.compile(r"^\W?\w{0,2}答案?[:：】]", re.MULTILINE)


def _blocks(text: str) -> list[str]:
    text = re.sub(r"\\[\\~=#{}:n]", lambda match: _ESCAPES[match[0]], text)
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith(("//", "$CATEGORY"))]
    return [block.strip() for block in re.split(r"\n\n+|(?<=\})\n(?=::)", "\n".join(lines)) if block.strip()]


def is_gift(text: str) -> bool:
    blocks = _blocks(text)
    return 2 * sum(map(_is_question, blocks)) > len(blocks)


def _is_question(block: str) -> bool:
    """A paper in prose may have braces too, but it gives its answers after a label. A stem may only ask for one."""
    if (answers := _ANSWERS.search(block)) is None or _LABEL.search(_BRACES.sub("", block[answers.end() :])):
        return False
    return len(_LABELLED_LINE.findall(block[: answers.start()])) <= bool(answers[0].strip("{ \n}"))


def read(text: str) -> DraftPaper:
    paper = DraftPaper()
    for block in _blocks(text):
        stem, *rest = _BRACES.split(_TITLE.sub("", block))
        if not rest:
            paper.leave_out(_plain(stem))
        elif len(rest) > 2 and all(text.startswith("\n") for text in rest[1:-1:2]):
            # Several questions with no empty line between them.
            for prompt, body in zip([stem, *rest[1::2]], rest[::2], strict=False):
                paper.add(_draft(prompt, body))
        else:
            paper.add(_with_gaps(stem, bodies=rest[::2], texts=rest[1::2]))
        if rest and "<img" in block:
            paper.questions[-1].doubts.append(_("It has a picture that could not be read."))
    return paper


def _with_gaps(stem: str, bodies: list[str], texts: list[str]) -> Draft:
    """Answers within the text leave gaps in it."""
    prompt = GAP.join([stem, *texts]) if len(bodies) > 1 or _plain(texts[0], stem) else stem
    if len(bodies) == 1:
        return _draft(prompt, bodies[0])
    draft = Draft(prompt=_plain(prompt))
    set_blanks(draft, [_answers(body.strip().partition("####")[0], prompt) for body in bodies])
    draft.doubts.append(_("Its embedded answers were turned into plain blanks."))
    return draft


def _draft(stem: str, body: str) -> Draft:
    body, _marker, feedback = body.strip().partition("####")
    draft = Draft(prompt=_plain(stem), explanation=_plain(feedback, stem))
    if not body.strip():
        draft.type = QuestionType.OPEN
        draft.take_feedback_as_answer()
        draft.answer = without_answer_label(draft.answer)
    elif verdict(body.partition("#")[0]):
        draft.type, draft.answer = QuestionType.TRUE_FALSE, body.partition("#")[0]
    elif "~" in body and not body.startswith("#"):
        # As in Moodle, only a question with no = lets a student choose several.
        answers = _answers(body, stem)
        is_single = any(sign == "=" and not share for sign, share, _text in _CHOICE.findall(body))
        set_choices(draft, answers, single=is_single or sum(answer.share > 0 for answer in answers) < 2)
    elif "->" in body:
        pairs = (text.partition("->") for _sign, _share, text in _CHOICE.findall(body))
        draft.take_as_open("matching", [(_plain(left, stem), _plain(right)) for left, _arrow, right in pairs])
    else:
        set_blanks(draft, [_answers(body, stem)])
    return draft


def _answers(body: str, stem: str) -> list[Answer]:
    written = body.removeprefix("#").strip()
    # Only options are formatted. What a student must type is plain.
    format_from = stem if "~" in written else ""
    answers = [
        Answer(_plain(text, format_from), read_amount(share or ("100" if sign == "=" else "")) or Decimal(0))
        for sign, share, text in _CHOICE.findall(written if written.startswith(("=", "~")) else f"={written}")
    ]
    return list(map(as_number, answers)) if body.startswith("#") else answers


def _plain(text: str, stem: str = "") -> str:
    """A text that names no format of its own has its stem's."""
    named = _FORMAT.match(text) or _FORMAT.match(stem)
    text = text[own.end() if (own := _FORMAT.match(text)) else 0 :].strip().translate(_RESTORED)
    return html_text(text) if named and named[1] == "html" else text
