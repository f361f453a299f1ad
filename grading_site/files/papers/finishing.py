"""Drafts to questions: settling each one's type, key and points, and saying what is doubtful."""

import re
from collections.abc import Callable
from decimal import Decimal
from string import ascii_uppercase as LETTERS

from django.utils.translation import gettext as _

from grading_site.files.amounts import MAX_POINTS
from grading_site.files.headings import half_width
from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.papers.drafts import UNDERLINE_END, UNDERLINE_START, Draft, DraftPaper
from grading_site.files.papers.wording import BLANK, letters, verdict
from grading_site.files.values import BadFile, Paper, PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

_UNDERLINED = re.compile(f"[_＿]*{UNDERLINE_START}(.*?){UNDERLINE_END}[_＿]*")
_FILLED = re.compile(r"[_＿]{2,} *([^_＿\s，。、；][^_＿，。；\n]{0,40}?) *[_＿]{2,}")
_BRACKETED = re.compile(r"[(（]\s*([^()（）\s][^()（）\n]{0,40}?)\s*[)）]")
_BLANK_NUMBER = re.compile(r"[①-⑳]|[(（]\d{1,2}[)）]|第[一二三四五六七八九十\d]+空[:：]?")


def finish(paper: DraftPaper) -> Paper:
    questions = tuple(_question(draft, position) for position, draft in enumerate(paper.questions, 1))
    unscored = [position for position, question in enumerate(questions, 1) if question.max_score is None]
    for position, draft in enumerate(paper.questions, 1):
        if position in unscored and len(unscored) < len(questions):
            draft.doubts.append(_("No points are given."))
        for doubt in draft.doubts:
            paper.notices.add(doubt, position)
    total = sum(question.max_score or 0 for question in questions)
    if len(unscored) == len(questions):
        paper.notices.add(_("The file gives no points for its questions."))
    elif paper.declared_total not in (None, total):
        message = _("The paper says that it is out of %(declared)s, but its questions add up to %(total)s.")
        paper.notices.add(message % {"declared": paper.declared_total, "total": total})
    return Paper(
        questions=questions,
        title=_plain(paper.title)[:200],
        declared_total=paper.declared_total,
        warnings=paper.notices.all(),
    )


def _question(draft: Draft, position: int) -> PaperQuestion:
    if max(map(len, [draft.prompt, draft.answer, draft.explanation, *draft.options, *draft.blanks])) > MAX_ANSWER_CHARS:
        message = _("Question %(number)d has a text of more than %(limit)d characters.")
        raise BadFile(message % {"number": position, "limit": MAX_ANSWER_CHARS})
    draft.answer, draft.options = _plain(draft.answer), [_plain(option) for option in draft.options]
    kind = _type_of(draft)
    readers: dict[QuestionType, Callable[[Draft], str]] = {
        QuestionType.OPEN: lambda draft: draft.answer,
        QuestionType.TRUE_FALSE: _verdict_key,
        QuestionType.BLANK: _blanks_key,
    }
    reference = readers.get(kind, _choice_key)(draft)
    is_choice = kind in (QuestionType.SINGLE, QuestionType.MULTIPLE)
    if kind is QuestionType.SINGLE and len(reference) > 1:
        if draft.type:
            draft.doubts.append(_("Its key has several letters, so it was taken as multiple choice."))
        kind = QuestionType.MULTIPLE
    if is_choice and len(draft.options) < 2:
        draft.doubts.append(_("Its options were not found."))
    if not is_choice and kind is not QuestionType.TRUE_FALSE:
        draft.prompt += "".join(f"\n{letter}. {option}" for letter, option in zip(LETTERS, draft.options, strict=False))
    if not reference and draft.answer:
        draft.doubts.append(_("Its key “%(key)s” could not be read.") % {"key": draft.answer[:60]})
    elif not reference:
        draft.doubts.append(_("It has no key or standard answer."))
    return PaperQuestion(
        type=kind,
        prompt=_plain(draft.prompt),
        reference=reference,
        max_score=_points(draft, len(reference.splitlines()) or len(BLANK.findall(draft.prompt)) or 1),
        options=tuple(draft.options) if is_choice else (),
        explanation=_plain(draft.explanation),
        pictures=tuple(draft.pictures),
        label=draft.label,
    )


def _plain(text: str) -> str:
    return re.sub(f"[{UNDERLINE_START}{UNDERLINE_END}\0\r]", "", text).replace("\xa0", " ").strip()


def _type_of(draft: Draft) -> QuestionType:
    if (
        draft.type is QuestionType.TRUE_FALSE
        and re.search("理由|并改正|并解释|解释原因", draft.prompt)
        and not verdict(draft.answer)
    ):
        return QuestionType.OPEN
    if draft.type is QuestionType.OPEN and len(draft.options) > 1 and letters(draft.answer):
        return QuestionType.SINGLE
    if draft.type:
        return draft.type
    if len(draft.options) == 2 and {verdict(option) for option in draft.options} == {"true", "false"}:
        return QuestionType.TRUE_FALSE
    if len(draft.options) > 1:
        return QuestionType.SINGLE
    if verdict(draft.answer):
        return QuestionType.TRUE_FALSE
    # A long rule at the end is room to write in, not a blank.
    return (
        QuestionType.BLANK
        if draft.blanks or re.search("[_＿]{2}", re.sub(r"[_＿\s]{25,}$", "", draft.prompt))
        else QuestionType.OPEN
    )


def _with_reason(draft: Draft, read: Callable[[str], str | None]) -> str:
    """A key, which may go on into a reason: `B。因为…`."""
    if key := read(draft.answer):
        return key
    parts = re.split(r"[\s。．.，,；;：:（(]+", draft.answer.lstrip("(（ "), maxsplit=1)
    if len(parts) == 2 and (key := read(parts[0])):
        draft.explanation = f"{parts[1]}\n{draft.explanation}"
        return key
    return ""


def _choice_key(draft: Draft) -> str:
    del draft.options[len(LETTERS) :]
    if draft.correct:
        return "".join(LETTERS[index] for index in draft.correct if index < len(draft.options))
    allowed = set(LETTERS[: len(draft.options) or 8])
    if key := _with_reason(draft, lambda text: found if (found := letters(text)) and set(found) <= allowed else None):
        return key
    options = [half_width(option) for option in draft.options]
    for texts in ([half_width(draft.answer)], re.split(r"\s*[;┋|\n、,]\s*", half_width(draft.answer))):
        if draft.answer and all(text in options for text in texts):
            return "".join(sorted({LETTERS[options.index(text)] for text in texts}))
    return ""


def _verdict_key(draft: Draft) -> str:
    by_letter = dict(zip("AB", map(verdict, draft.options or ["true", "false"]), strict=False)) | {
        "1": "true",
        "0": "false",
    }
    return _with_reason(draft, lambda text: verdict(text) or by_letter.get(half_width(text).upper()))


def _blanks_key(draft: Draft) -> str:
    if draft.blanks:
        return "\n".join(_plain(blank).replace("\n", " ") for blank in draft.blanks)
    blanks = _split_blanks(draft.answer, len(BLANK.findall(draft.prompt))) if draft.answer else _take_from_stem(draft)
    gaps = len(BLANK.findall(draft.prompt))
    if blanks and gaps and gaps != len(blanks):
        draft.doubts.append(
            _("It has %(gaps)d blanks, but its key has %(keys)d.") % {"gaps": gaps, "keys": len(blanks)}
        )
    return "\n".join(
        re.sub(r"\s*[(（]或者?(.+?)[)）]|\s+或\s+", lambda match: "|" + (match[1] or ""), blank) for blank in blanks
    )


def _split_blanks(answer: str, gaps: int) -> list[str]:
    """By the strongest separator that gives each blank its answer."""
    answer = re.sub(r"[(（]每空.{1,12}[)）]|[(（][\d.]+分[)）]", "", answer)
    ways = [
        [part for piece in re.split(separator, answer) if (part := piece.strip().strip("；;，,、。").strip())]
        for separator in (
            "\n",
            _BLANK_NUMBER,
            "[\n；;┋]",
            "[\n；;，,]",
            r"[\n；;，,、]",
            r"\s{2,}|[\t\u3000]",
            r"[\s；;，,、]",
            r"\|",
        )
    ]
    fitting = next((parts for parts in ways if len(parts) == gaps), max(ways[:3], key=len))
    return [re.sub(f"^(?:{_BLANK_NUMBER.pattern})(?=.)", "", part).strip() for part in fitting]


def _take_from_stem(draft: Draft) -> list[str]:
    """Answers written into the blanks, which must not stay where students would read them."""
    for pattern in (_UNDERLINED, _FILLED, _BRACKETED):
        if pattern is _BRACKETED and BLANK.search(draft.prompt):
            break
        found = [text.strip(" _＿\u3000\xa0") for text in pattern.findall(draft.prompt)]
        # Text between two empty blanks looks like a filled one, but leaves rules that belong to no answer.
        if found and all(found) and not (pattern is _FILLED and re.search("[_＿]{2}", pattern.sub("", draft.prompt))):
            if pattern is _FILLED and len(found) == 1 and re.fullmatch("[和与及或、]|以及|and|or", found[0]):
                break
            if pattern is not _UNDERLINED:
                draft.doubts.append(_("Its key was taken from the words written in its blanks."))
            draft.prompt = pattern.sub("______", draft.prompt)
            return found
    return []


def _points(draft: Draft, blanks: int) -> Decimal | None:
    points = draft.points if draft.points is not None or not draft.points_per_blank else draft.points_per_blank * blanks
    if points is not None and not 0 < points <= MAX_POINTS:
        draft.doubts.append(_("It cannot be worth %(points)s points.") % {"points": points})
        return None
    return points
