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
from grading_site.files.papers.moodle_answers import FULL_CREDIT, Answer, as_number, set_blanks, set_choices
from grading_site.files.papers.wording import without_answer_label
from grading_site.files.pictures import Album
from grading_site.files.values import Picture
from grading_site.files.webpages import html_lines, html_text, text_of
from termsim_engine.scoring.rubric import QuestionType

_CLOZE = re.compile(r"\{\d{0,3}:([A-Z_]{1,20}):((?:\\.|[^\\}]){0,5000}+)\}")
# Each answer's credit and text, before any feedback.
_IN_CLOZE = re.compile(r"(?:^|~)\s*(=|%-?[\d.]{1,12}%)?((?:\\.|[^\\~#])*)(?:\\.|[^\\~])*")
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
    answers = [
        Answer(text(each), read_amount(each.get("fraction", "")) or Decimal(0)) for each in element.findall("answer")
    ]
    draft.explanation = text(element.find("generalfeedback"), secret=True)
    match kind:
        case "multichoice" | "multichoiceset":
            set_choices(draft, answers, single=kind == "multichoice" and _is_single(element))
        case "truefalse":
            draft.type = QuestionType.TRUE_FALSE
            draft.answer = next((answer.text for answer in answers if answer.share == FULL_CREDIT), "")
        case "shortanswer":
            set_blanks(draft, [answers])
        case "numerical":
            tolerances = (each.findtext("tolerance") or "" for each in element.findall("answer"))
            set_blanks(draft, [list(map(_with_tolerance, answers, tolerances))])
        case "cloze" | "multianswer":
            _read_cloze(draft)
        case "essay":
            draft.type, draft.answer = QuestionType.OPEN, text(element.find("graderinfo"), secret=True)
            draft.take_feedback_as_answer()
            draft.answer = without_answer_label(draft.answer)
        case _:
            pairs = [(text(part), text(part.find("answer"), secret=True)) for part in element.findall("subquestion")]
            draft.take_as_open(kind, pairs)
    return draft


def _is_single(element: Element) -> bool:
    return (element.findtext("single") or "").strip().lower() not in ("false", "0")


def _with_tolerance(answer: Answer, tolerance: str) -> Answer:
    number = as_number(Answer(f"{answer.text}:{tolerance}", answer.share))
    return number if number.tolerance else answer


def _read_cloze(draft: Draft) -> None:
    def answers(kind: str, body: str) -> list[Answer]:
        shares = (("100" if credit == "=" else credit.strip("%"), text) for credit, text in _IN_CLOZE.findall(body))
        found = [
            Answer(re.sub(r"\\([^*])", r"\1", text).strip(), read_amount(share) or Decimal(0)) for share, text in shares
        ]
        return list(map(as_number, found)) if kind in ("NUMERICAL", "NM") else found

    set_blanks(draft, [answers(kind, body) for kind, body in _CLOZE.findall(draft.prompt)])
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
