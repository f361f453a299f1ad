"""Moodle XML."""

import base64
import binascii
import re
from decimal import Decimal

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.markup import Element, html_text, parse_html
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.pictures import read_picture
from grading_site.files.values import BadFile
from termsim_engine.scoring.rubric import QuestionType

_CLOZE = re.compile(r"\{\d*:([A-Z_]+):([^{}]*)\}")


def read(quiz: Element) -> DraftPaper:
    paper = DraftPaper()
    for element in quiz.iter("question"):
        kind = element.get("type", "")
        if kind == "description":
            message = _("“%(text)s” is not a question, and was left out.")
            paper.notices.add(message % {"text": _text(element.find("questiontext"))[:40]})
        elif kind != "category":
            paper.add(_draft(element, kind))
    return paper


def _draft(element: Element, kind: str) -> Draft:
    draft = Draft(
        prompt=_text(element.find("questiontext")),
        explanation=_text(element.find("generalfeedback")),
        points=read_amount(element.findtext("defaultgrade") or ""),
    )
    _add_pictures(draft, element)
    answers = [
        (_text(answer), read_amount(answer.get("fraction", "")) or Decimal(0)) for answer in element.findall("answer")
    ]
    right = [text for text, share in answers if share == 100]
    if kind in ("multichoice", "multichoiceset"):
        single = kind == "multichoice" and (element.findtext("single") or "true").strip() in ("true", "1")
        draft.type = QuestionType.SINGLE if single else QuestionType.MULTIPLE
        draft.options = [text for text, _share in answers]
        draft.correct = [index for index, (_option, share) in enumerate(answers) if share >= (100 if single else 1)]
    elif kind == "truefalse":
        draft.type, draft.answer = QuestionType.TRUE_FALSE, "".join(right[:1])
    elif kind in ("shortanswer", "numerical"):
        draft.type, draft.blanks = QuestionType.BLANK, ["|".join(right)] if right else []
        if any(read_amount(tolerance.text or "") for tolerance in element.iter("tolerance")):
            draft.doubts.append(_("Its numeric tolerance is not imported. Set it in the question's editor."))
    elif kind in ("cloze", "multianswer"):
        draft.type = QuestionType.BLANK
        for _gap, choices in _CLOZE.findall(draft.prompt):
            draft.blanks.append("|".join(re.findall(r"(?:^|~)(?:=|%100%)([^~#]*)", choices)))
        draft.prompt = _CLOZE.sub("______", draft.prompt)
        draft.doubts.append(_("Its embedded answers were turned into plain blanks."))
    else:
        draft.type, draft.answer = QuestionType.OPEN, _text(element.find("graderinfo"))
        if kind != "essay":
            pairs = [(_text(part), _text(part.find("answer"))) for part in element.findall("subquestion")]
            draft.prompt += "".join(f"\n{left}" for left, _right in pairs if left)
            draft.answer = "\n".join(f"{left} → {right}" for left, right in pairs if left)
            draft.doubts.append(
                _("The type “%(type)s” is not supported, so it was taken as an open question.") % {"type": kind}
            )
        elif not draft.answer and draft.explanation:
            draft.answer, draft.explanation = draft.explanation, ""
            draft.doubts.append(_("Its standard answer was taken from its feedback."))
        draft.answer = re.sub(r"^(?:参考|标准)?答案[:：]\s*", "", draft.answer)
    return draft


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    text = element.findtext("text") or ""
    return (
        html_text(parse_html(text))
        if element.get("format", "html") == "html" and re.search("<[a-zA-Z/]|&\\w+;", text)
        else text.strip()
    )


def _add_pictures(draft: Draft, element: Element) -> None:
    for file in element.findall("questiontext/file"):
        try:
            draft.pictures.append(read_picture(base64.b64decode(file.text or "")))
        except (BadFile, binascii.Error, ValueError):
            continue
    texts = [text.text or "" for text in (*element.findall("questiontext/text"), *element.findall("answer/text"))]
    if sum(text.count("<img") for text in texts) > len(draft.pictures):
        draft.doubts.append(_("It has a picture that could not be read."))
    if any(re.search(r"\$\$|\\\(|\\\[|<math", text) for text in texts):
        draft.doubts.append(_("It has a formula, which was kept as plain text. Check how it reads."))
