"""Moodle XML."""

import re
from decimal import Decimal
from urllib.parse import unquote

from django.utils.translation import gettext as _

from grading_site.files.amounts import read_amount
from grading_site.files.limits import MAX_PAPER_CHARS, paper_too_long
from grading_site.files.lines import GAP, Line
from grading_site.files.markup import Element
from grading_site.files.papers.drafts import Draft, DraftPaper
from grading_site.files.papers.wording import without_answer_label
from grading_site.files.pictures import Album
from grading_site.files.values import Picture
from grading_site.files.webpages import html_lines, html_text, text_of
from termsim_engine.scoring.rubric import QuestionType

FULL_CREDIT = 100

_CLOZE = re.compile(r"\{\d{0,3}:[A-Z_]{1,20}:([^{}]*)\}")
_RIGHT_IN_CLOZE = re.compile(r"(?:^|~)(?:=|%100%)([^~#]*)")
_INLINE_PICTURE = re.compile(r"data:image/\w+;base64,([\w+/=]+)")
_FORMULA = re.compile(r"\\\(\s*(.{1,2000}?)\s*\\\)|\\\[(.{1,2000}?)\\\]")


def read(quiz: Element) -> DraftPaper:
    paper, album = DraftPaper(), Album()
    if sum(len(_INLINE_PICTURE.sub("", text.text or "")) for text in quiz.iter("text")) > 2 * MAX_PAPER_CHARS:
        raise paper_too_long()
    for element in quiz.findall("question"):
        kind = element.get("type", "")
        if kind == "description":
            paper.leave_out(html_text(element.findtext("questiontext/text") or ""))
        elif kind != "category":
            paper.add(_draft(element, kind, album))
    return paper


def _draft(element: Element, kind: str, album: Album) -> Draft:
    draft = Draft(points=read_amount(element.findtext("defaultgrade") or ""))

    def text(part: Element | None, *, secret: bool = False) -> str:
        lines = _lines(part, album)
        for line in lines:
            draft.source.add(line, secret=secret)
            draft.doubts += line.doubts
        return text_of(lines)

    draft.prompt = text(element.find("questiontext")) or text(element.find("name"))
    answers = [(text(each), read_amount(each.get("fraction", "")) or Decimal(0)) for each in element.findall("answer")]
    draft.explanation = text(element.find("generalfeedback"), secret=True)
    right = [answer for answer, share in answers if share == FULL_CREDIT]
    match kind:
        case "multichoice" | "multichoiceset":
            _read_choice(draft, answers, single=kind == "multichoice" and _is_single(element))
        case "truefalse":
            draft.type, draft.answer = QuestionType.TRUE_FALSE, "".join(right[:1])
        case "shortanswer" | "numerical":
            draft.type, draft.blanks = QuestionType.BLANK, ["|".join(right)] if right else []
            if any(read_amount(tolerance.text or "") for tolerance in element.iter("tolerance")):
                draft.doubt_tolerance()
        case "cloze" | "multianswer":
            _read_cloze(draft)
        case "essay":
            draft.type, draft.answer = QuestionType.OPEN, text(element.find("graderinfo"), secret=True)
            draft.take_feedback_as_answer()
            draft.answer = without_answer_label(draft.answer)
        case _:
            pairs = [(text(part), text(part.find("answer"), secret=True)) for part in element.findall("subquestion")]
            draft.take_as_open(kind, pairs)
    if kind in ("shortanswer", "numerical") and any(0 < share < FULL_CREDIT for _text, share in answers):
        draft.doubts.append(_("Its answers that earn only part of the points were left out."))
    return draft


def _is_single(element: Element) -> bool:
    return (element.findtext("single") or "").strip().lower() not in ("false", "0")


def _read_choice(draft: Draft, answers: list[tuple[str, Decimal]], *, single: bool) -> None:
    draft.type = QuestionType.SINGLE if single else QuestionType.MULTIPLE
    draft.options = [text for text, _share in answers]
    least = FULL_CREDIT if single else 1
    draft.correct = [index for index, (_option, share) in enumerate(answers) if share >= least]


def _read_cloze(draft: Draft) -> None:
    draft.type = QuestionType.BLANK
    draft.blanks = ["|".join(_RIGHT_IN_CLOZE.findall(gap)) for gap in _CLOZE.findall(draft.prompt)]
    draft.prompt = _CLOZE.sub(GAP, draft.prompt)
    draft.doubts.append(_("Its embedded answers were turned into plain blanks."))


def _lines(element: Element | None, album: Album) -> list[Line]:
    if element is None:
        return []
    files = {file.get("name", ""): file.text or "" for file in element.findall("file")}

    def picture_at(address: str) -> Picture | None:
        name = unquote(address.partition("?")[0].rpartition("/")[2])
        return album.add_base64(files[name]) if name in files else album.add_address(address)

    text = _FORMULA.sub(lambda tex: f"${tex[1]}$" if tex[1] else f"$${tex[2]}$$", element.findtext("text") or "")
    is_html = element.get("format", "html") in ("html", "moodle_auto_format")
    if is_html and re.search(r"</|<br|<img|<p>|&#?\w+;", text):
        return html_lines(text, picture_at)
    return [Line(text)]
