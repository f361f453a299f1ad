"""Moodle's GIFT format."""

import re

from django.utils.translation import gettext as _

from grading_site.files.markup import html_text, parse_html
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.wording import verdict
from termsim_engine.scoring.rubric import QuestionType

# An escaped character is set aside as a non-character while the syntax is read.
_ESCAPES = {f"\\{char}": chr(0xFDE0 + index) for index, char in enumerate("\\~=#{}:n")}
_RESTORED = {ord(stand_in): "\n" if escape == "\\n" else escape[1] for escape, stand_in in _ESCAPES.items()}
_ANSWERS = re.compile(r"\{\s*(?:[=~#][^{}]*|(?:T|F|TRUE|FALSE)\s*(?:#[^{}]*)?)?\}", re.IGNORECASE)


def _blocks(text: str) -> list[str]:
    text = re.sub(r"\\[\\~=#{}:n]", lambda match: _ESCAPES[match[0]], text)
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith(("//", "$CATEGORY"))]
    return [block.strip() for block in re.split(r"\n\n+|(?<=\})\n(?=::)", "\n".join(lines)) if block.strip()]


def is_gift(text: str) -> bool:
    blocks = _blocks(text)
    marked = sum(1 for block in blocks if _ANSWERS.search(block))
    return 2 * marked > len(blocks) and not re.search(r"答案?[:：】]", re.sub(r"\{[^{}]*\}", "", text))


def read(text: str) -> DraftPaper:
    paper = DraftPaper()
    for block in _blocks(text):
        block = re.sub(r"^::.*?::\s*", "", block, count=1, flags=re.DOTALL)
        parts = re.split(r"\{([^{}]*)\}", block)
        if len(parts) == 1:
            paper.notices.add(_("“%(text)s” is not a question, and was left out.") % {"text": _plain(block)[:40]})
            continue
        for before, body, after in zip(
            parts[::2], parts[1::2], [*[""] * (len(parts) // 2 - 1), parts[-1]], strict=False
        ):
            paper.add(_draft(_plain(f"{before}______{after}" if after.strip() else before), body))
    return paper


def _draft(prompt: str, body: str) -> Draft:
    body, _marker, feedback = body.strip().partition("####")
    draft = Draft(prompt=prompt, explanation=_plain(feedback))
    choices = re.findall(r"([=~])\s*(?:%(-?[\d.]+)%)?([^=~#]*)(?:#[^=~]*)?", body)
    if not body.strip():
        draft.type, draft.explanation = QuestionType.OPEN, ""
        draft.answer = re.sub(r"^(?:参考|标准)?答案[:：]\s*", "", _plain(feedback))
    elif body.startswith("#"):
        value, _colon, tolerance = re.split(r"[#=]", body.lstrip("#= \n"))[0].partition(":")
        draft.type, draft.blanks = QuestionType.BLANK, [value]
        if tolerance.strip(" \n0.") or ".." in value:
            draft.doubts.append(_("Its numeric tolerance is not imported. Set it in the question's editor."))
    elif verdict(body.partition("#")[0]):
        draft.type, draft.answer = QuestionType.TRUE_FALSE, body.partition("#")[0]
    elif any(sign == "~" for sign, _share, _text in choices):
        draft.options = [_plain(text) for _sign, _share, text in choices]
        draft.correct = [index for index, (sign, _share, _text) in enumerate(choices) if sign == "="] or [
            index for index, (_sign, share, _text) in enumerate(choices) if share.strip("0.") and share[0] != "-"
        ]
        draft.type = QuestionType.MULTIPLE if len(draft.correct) > 1 else QuestionType.SINGLE
    elif "->" in body:
        pairs = [_plain(text).partition("->") for _sign, _share, text in choices]
        draft.prompt += "".join(f"\n{left.strip()}" for left, _arrow, _right in pairs)
        draft.type, draft.answer = QuestionType.OPEN, "\n".join(f"{left}→{right}" for left, _arrow, right in pairs)
        draft.doubts.append(
            _("The type “%(type)s” is not supported, so it was taken as an open question.") % {"type": "matching"}
        )
    else:
        draft.type = QuestionType.BLANK
        draft.blanks = [
            "|".join(_plain(text) for _sign, share, text in choices if share in ("", "100")) or _plain(body)
        ]
    return draft


def _plain(text: str) -> str:
    text = text.strip().translate(_RESTORED)
    if text.startswith("[html]"):
        return html_text(parse_html(text.removeprefix("[html]")))
    return re.sub(r"^\[(?:plain|moodle|markdown)\]", "", text)
