"""Drafts to questions: settling each one's type, key and points, and saying what is doubtful."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from string import ascii_uppercase as LETTERS

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.amounts import MAX_POINTS, tidy
from grading_site.files.limits import MAX_ANSWER_CHARS, MAX_PAPER_PICTURE_BYTES, MAX_PAPER_PICTURES
from grading_site.files.lines import plain
from grading_site.files.notices import excerpt
from grading_site.files.papers.blanks import SPEAKS_OF_UNDERLINE, UNDERLINED, blanks_key
from grading_site.files.papers.drafts import CHOICES, Draft, DraftPaper
from grading_site.files.papers.key_rules import with_key_rules
from grading_site.files.papers.leaks import shown_key
from grading_site.files.papers.wording import letters, verdict
from grading_site.files.pictures import too_many_pictures
from grading_site.files.tags import topics_in, within_limits
from grading_site.files.text import half_width
from grading_site.files.values import BadFile, Paper, PaperQuestion
from grading_site.outline import total_points
from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.keys import count_blanks
from termsim_engine.scoring.rubric import Html, QuestionType

MAX_TITLE_CHARS = 200

_NO_ANSWER = re.compile(r"[(（]?(?:略|答案略|见(?:教材|课本)|详?见(?P<explained>解析|详解))[。.]?[)）]?")
_ASKS_FOR_REASONS = re.compile("理由|并改正|并解释|解释原因")
_ROOM_TO_WRITE = re.compile(r"^[_＿ ]{12,}$|(?<=[？?。])[_＿ ]{12,}$", re.MULTILINE)
_ANY_ONE_OF = re.compile(r"[A-Z](?:\|[A-Z])+")
_CONCLUSION = re.compile(r"(?:故选|答案[为是]|答案选|应选)[:： ]*([A-H]{1,8})(?![A-Za-z])")


def finish(paper: DraftPaper) -> Paper:
    _check_size(paper)
    formatted = [
        draft.finished or _formatted(with_key_rules(_question(draft), draft), draft) for draft in paper.questions
    ]
    # Sub-questions share a source, so only now is it known which of its pictures found no place.
    questions = tuple(map(_with_pictures, map(_with_tags, formatted, paper.questions), paper.questions))
    has_points = any(question.max_score for question in questions)
    for position, (draft, question) in enumerate(zip(paper.questions, questions, strict=True), 1):
        _doubt_what_is_missing(draft, question)
        if key := shown_key(question):
            draft.doubts.append(_("Students would see “%(text)s”, which looks like a key.") % {"text": excerpt(key)})
        if has_points and question.max_score is None:
            draft.doubts.append(_("No points are given."))
        for doubt in draft.doubts:
            paper.notices.add(doubt, position)
    total = tidy(total_points(questions))
    if not has_points:
        paper.notices.add(_("The file gives no points for its questions."))
    elif paper.declared_total not in (None, total):
        message = _("The paper says that it is out of %(declared)s, but its questions add up to %(total)s.")
        paper.notices.add(message % {"declared": paper.declared_total, "total": total})
    return Paper(
        questions=questions,
        title=plain(paper.title)[:MAX_TITLE_CHARS],
        instructions=plain(paper.instructions)[:MAX_ANSWER_CHARS],
        declared_total=paper.declared_total,
        warnings=paper.notices.all(),
        lines=paper.lines,
        empty_sections=tuple(paper.empty_sections),
    )


def _check_size(paper: DraftPaper) -> None:
    for position, draft in enumerate(paper.questions, 1):
        texts = [draft.prompt, draft.answer, draft.explanation, "".join(draft.options), "".join(draft.blanks)]
        if max(map(len, texts)) > MAX_ANSWER_CHARS:
            message = _("Question %(number)d has a text of more than %(limit)d characters.")
            raise BadFile(message % {"number": position, "limit": MAX_ANSWER_CHARS})
        if len(draft.options) > len(LETTERS):
            message = _("Question %(number)d has more than %(limit)d options.")
            raise BadFile(message % {"number": position, "limit": len(LETTERS)})
    pictures = {picture for draft in paper.questions for picture in draft.pictures}
    pictures |= {figure.picture for draft in paper.questions for figure in draft.source.unplaced}
    sizes = [len(picture.data) for picture in pictures]
    if len(sizes) > MAX_PAPER_PICTURES or sum(sizes) > MAX_PAPER_PICTURE_BYTES:
        raise too_many_pictures()


def _question(draft: Draft) -> PaperQuestion:
    draft.answer, draft.options = plain(draft.answer), [plain(option) for option in draft.options]
    if omitted := _NO_ANSWER.fullmatch(draft.answer):
        draft.answer = ""
        if omitted["explained"] and draft.type is QuestionType.OPEN:
            draft.take_feedback_as_answer()
    kind = _type_of(draft)
    reference = _KEY_READERS[kind](draft)
    if kind is QuestionType.SINGLE and len(reference) > 1 and "|" not in reference:
        if draft.type:
            draft.doubts.append(_("Its key has several letters, so it was taken as multiple choice."))
        kind = QuestionType.MULTIPLE
    if kind in (QuestionType.OPEN, QuestionType.BLANK):
        draft.prompt += "".join(f"\n{LETTERS[index]}. {option}" for index, option in enumerate(draft.options))
    return PaperQuestion(
        type=kind,
        prompt=plain(draft.prompt),
        reference=reference,
        max_score=_points(draft, kind, reference),
        options=tuple(draft.options) if kind in CHOICES else (),
        explanation=plain(draft.explanation),
        pictures=tuple(draft.pictures),
        tolerance=draft.tolerance,
        label=draft.label,
        section=draft.section,
        material=draft.material,
        html=draft.html,
        exact=draft.exact,
        start=draft.start,
        confidence=draft.confidence,
    )


def _formatted(question: PaperQuestion, draft: Draft) -> PaperQuestion:
    source = draft.source
    has_dollars = "$" in "".join((question.prompt, *question.options, question.reference))
    if draft.html.joined or draft.exact or not (source.is_formatted or has_dollars):
        return question
    pictures = source.last_pictures(question.options.count(""))
    prompt, options = source.html(question.prompt), source.options_html(question.options, pictures)
    reference, answers = question.reference, []
    if question.type is QuestionType.OPEN:
        for standard in draft_rubric(question.prompt, reference, question.max_score or Decimal(1)).standard_answers:
            answers.append(source.html(standard.text, secret=True))
            reference = reference.replace(standard.text, richtext.to_text(answers[-1]))
    return replace(
        question,
        prompt=richtext.to_text(prompt),
        options=tuple(map(richtext.to_text, options)),
        reference=reference,
        html=Html(prompt=prompt, options=tuple(options), standard_answers=tuple(answers)),
    )


def _with_tags(question: PaperQuestion, draft: Draft) -> PaperQuestion:
    """An exported row's tags are its cells alone, so that one which was taken off does not come back."""
    topics = draft.topics or (() if draft.exact else within_limits(topics_in(question.explanation)))
    tagged = replace(question, objectives=within_limits(draft.objectives), topics=within_limits(topics))
    if (tagged.objectives, tagged.topics) != (draft.objectives, topics):
        draft.doubts.append(_("Some of its objectives or knowledge points were left out: too long, or too many."))
    return tagged


def _with_pictures(question: PaperQuestion, draft: Draft) -> PaperQuestion:
    """With the pictures that its texts show, and those that stood among its lines but found no place."""
    source = draft.source
    shown = richtext.picture_digests(question.material + question.html.joined) if source.pictures else []
    pictures = [*question.pictures, *(source.pictures[digest] for digest in shown if digest in source.pictures)]
    for figure in source.unplaced:
        if figure.secret:
            draft.doubts.append(_("Its answer has a picture, which was left out."))
        else:
            pictures.append(figure.picture)
            draft.doubts.append(_("It has a picture. Check that it belongs here."))
    source.unplaced.clear()
    return replace(question, pictures=tuple(dict.fromkeys(pictures)))


def _doubt_what_is_missing(draft: Draft, question: PaperQuestion) -> None:
    options, reference = question.html.options or question.options, question.reference
    if not question.prompt and not question.pictures:
        draft.doubts.append(_("Its text was not found."))
    if question.type in CHOICES and (len(options) < 2 or not all(options)):
        draft.doubts.append(_("Some or all of its options were not found."))
    if not reference and draft.answer:
        draft.doubts.append(_("Its key “%(key)s” could not be read.") % {"key": excerpt(draft.answer)})
    elif not reference:
        draft.doubts.append(_("It has no key or standard answer."))


def _type_of(draft: Draft) -> QuestionType:
    asked = (draft.section.instruction if draft.section else "") + draft.prompt
    if draft.type is QuestionType.TRUE_FALSE and _ASKS_FOR_REASONS.search(asked) and not verdict(draft.answer):
        return QuestionType.OPEN if draft.answer else draft.type
    if draft.type:
        return draft.type
    if len(draft.options) == 2 and {verdict(option) for option in draft.options} == {"true", "false"}:
        return QuestionType.TRUE_FALSE
    if len(draft.options) > 1:
        return QuestionType.SINGLE
    # 成立, x or n may as well fill a blank.
    if verdict(draft.answer) and not re.search(r"[^\W_][ =]*[_＿]{2}", draft.prompt):
        return QuestionType.TRUE_FALSE
    has_blanks = count_blanks(_ROOM_TO_WRITE.sub("", draft.prompt))
    is_filled_in = not draft.answer and UNDERLINED.search(draft.prompt) and not SPEAKS_OF_UNDERLINE.search(asked)
    return QuestionType.BLANK if draft.blanks or has_blanks or is_filled_in else QuestionType.OPEN


def _key_before_reason(draft: Draft, read: Callable[[str], str | None]) -> str:
    """A key may go on into a reason: `B。因为…`."""
    if key := read(draft.answer):
        return key
    for pause in (r"[\n。；;（(]|\s(?=[^A-H\s])", r"[\s．.，,、：:]"):
        first, *rest = re.split(pause, draft.answer.lstrip("(（ "), maxsplit=1)
        if rest and (key := read(first)):
            reason = rest[0].lstrip(" )）").rstrip(" ;；")
            # Platforms print the option's text after its letter.
            if reason not in draft.options:
                draft.explanation = f"{reason}\n{draft.explanation}"
            return key
    return ""


def _choice_key(draft: Draft) -> str:
    allowed = LETTERS[: len(draft.options) or 8]

    def key_in(text: str) -> str | None:
        key = letters(text)
        return key if key and set(key) <= set(allowed) else None

    if draft.correct:
        return ("|" if draft.type is QuestionType.SINGLE else "").join(LETTERS[index] for index in draft.correct)
    is_any_one = draft.type is QuestionType.SINGLE and _ANY_ONE_OF.fullmatch(draft.answer)
    if is_any_one and (key := key_in(draft.answer.replace("|", ""))):
        return "|".join(key)
    if key := _key_by_option_text(draft) if not key_in(draft.answer) else "":
        return key
    if key := _key_before_reason(draft, key_in):
        return key
    conclusion = _CONCLUSION.search(f"{draft.answer}\n{draft.explanation}")
    if conclusion and (key := key_in(conclusion[1]) or ""):
        draft.explanation = f"{draft.answer}\n{draft.explanation}"
    return key


def _key_by_option_text(draft: Draft) -> str:
    """The options' own words, alone or after their letters."""
    spellings = {
        half_width(f"{prefix}{option}").replace(" ", ""): letter
        for letter, option in zip(LETTERS, draft.options, strict=False)
        for prefix in ("", f"{letter}.", f"{letter}:", f"{letter}、")
    }
    answer = half_width(draft.answer).replace(" ", "")
    for texts in ([answer], re.split(r"[;┋|\n]", answer.rstrip(";")), re.split("[、,]", answer)):
        if answer and all(text in spellings for text in texts):
            return "".join(sorted({spellings[text] for text in texts}))
    return ""


def _verdict_key(draft: Draft) -> str:
    by_sign = {"1": "true", "0": "false", "A": "true", "B": "false"}
    by_sign |= {letter: verdict(option) or "" for letter, option in zip("AB", draft.options, strict=False)}
    if draft.correct:
        return by_sign.get(LETTERS[draft.correct[0]], "")
    return _key_before_reason(draft, lambda text: verdict(text) or by_sign.get(half_width(text).upper()))


_KEY_READERS: dict[QuestionType, Callable[[Draft], str]] = {
    QuestionType.SINGLE: _choice_key,
    QuestionType.MULTIPLE: _choice_key,
    QuestionType.TRUE_FALSE: _verdict_key,
    QuestionType.BLANK: blanks_key,
    QuestionType.OPEN: lambda draft: draft.answer,
}


def _points(draft: Draft, kind: QuestionType, reference: str) -> Decimal | None:
    points = draft.points
    if points is None and draft.points_per_blank:
        keys = len(reference.splitlines()) if kind is QuestionType.BLANK else 0
        points = tidy(draft.points_per_blank * (keys or count_blanks(draft.prompt) or 1))
    if points is not None and not 0 < points <= MAX_POINTS:
        draft.doubts.append(_("It cannot be worth %(points)s points.") % {"points": points})
        return None
    return points
