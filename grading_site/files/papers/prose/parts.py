"""One written question's parts: stem, options, answer and explanation."""

import re
from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.lines import OUTLINE, Line, plain
from grading_site.files.notices import excerpt
from grading_site.files.papers.drafts import CHOICES, Draft
from grading_site.files.papers.options import holds_another_option, split_options
from grading_site.files.papers.prose.labels import ANSWER, Part, labelled_pieces, starts_with_label
from grading_site.files.papers.prose.numbers import PART_NUMBER, split_parts
from grading_site.files.papers.prose.points import POINTS, points_in
from grading_site.files.papers.stem_keys import TICKED, take_key_from_options
from grading_site.files.papers.wording import bare_words, letters, type_named, verdict
from termsim_engine.scoring.keys import count_blanks
from termsim_engine.scoring.rubric import QuestionType

WRAPPED_LINE_CHARS = 25

_TYPE_TAG = re.compile(
    r"""[(（\[【] \s* (?P<name>[\u4e00-\u9fff]{2,5}题|单选|多选|不定项|判断|填空|简答|名词解释)
        (?: \s*[,，|]\s* (?P<points>[\d.]{1,6}\s*分) )? \s* [)）\]】] (?:\s?\*\s*$)?
      | ^\s* (?P<bare>[单多]选题|判断题|填空题|主观题|简答题) (?=[\s:：(（]|$) [:：]?""",
    re.VERBOSE,
)
_OPTION_LETTER = re.compile(r"[A-J][.．、)）]\s*")
_BULLET = re.compile(r"^\s*[□○◯●☐•]\s*")
_POINTS_FIELD = re.compile(r"\W?(?:分值|分数|(?i:points|marks))[:：】\]]")
_SCORE_GIVEN = re.compile(r"(?:^|\s)得分[:：]\s*[\d.]{1,6}\s*分?\s*$|^[\d.]{1,6}\s*分$")


def read_question(label: str, lines: list[Line], kind: QuestionType | None) -> Draft:
    draft = Draft(label=label, type=kind)
    draft.prompt = sort_into_parts(lines, draft)
    _take_type_tag(draft)
    # Under a heading that asks, a lettered list of whole sentences is the unlabelled answer.
    is_essay = lines[0].listing == OUTLINE and not kind and not draft.answer and not count_blanks(draft.prompt)
    is_essay = is_essay and any(len(option) > WRAPPED_LINE_CHARS for option in split_options(draft.prompt)[1])
    if not (is_essay or _has_options_in_parts(draft.prompt)):
        take_options(draft)
    take_key_from_options(draft)
    _take_coloured_options(draft, lines)
    return draft


def sort_into_parts(lines: list[Line], draft: Draft) -> str:
    """Give the draft whatever is labelled. What remains, before any label, is returned."""
    texts: dict[Part, list[str]] = defaultdict(list)
    for part, text in _pieces(lines, draft):
        if part is not Part.STEM and _POINTS_FIELD.match(text.strip()) and (amounts := points_in(text)):
            draft.points, text = amounts[0], POINTS.sub("", text)
        if text.strip():
            texts[part].append(text.rstrip() if part is Part.STEM else text.strip())
    if texts[Part.ATTEMPT]:
        draft.doubts.append(_("It came with someone's own answer, which was left out."))
        texts[Part.ANSWER] = [kept for text in texts[Part.ANSWER] if (kept := _SCORE_GIVEN.sub("", text))]
    draft.type = type_named("".join(texts[Part.TYPE])) or draft.type
    draft.answer = "\n".join(texts[Part.ANSWER] + texts[Part.MARKING]) or draft.answer
    draft.explain("\n".join(texts[Part.EXPLANATION] + texts[Part.REMARK]))
    return "\n".join(texts[Part.STEM])


def _pieces(lines: list[Line], draft: Draft) -> Iterator[tuple[Part, str]]:
    """Each piece of text with the part that it belongs to. Lines and doubts go straight to the draft."""
    answered_parts = _parts_with_own_answers(lines)
    part, part_number, answered = Part.STEM, "", False
    for index, line in enumerate(lines):
        if index in answered_parts:
            part, part_number, answered = Part.STEM, answered_parts[index], False
        if not answered and part in (Part.REMARK, Part.TYPE):
            part = Part.STEM
        draft.source.add(line, secret=part is not Part.STEM or starts_with_label(line.text))
        draft.doubts += line.doubts
        if line.pictures and part is Part.STEM and not line.text.strip():
            draft.doubts.append(_("It has a picture. Check that it belongs here."))
        for label, text in labelled_pieces(line.text):
            # A worked explanation has its own 解： and 答：.
            if label and not (label is Part.ANSWER and answered and part is Part.EXPLANATION):
                part = label
            if part is Part.ANSWER and text.strip():
                text, part_number, answered = part_number + text.strip(), "", True
            yield part, text


def _parts_with_own_answers(lines: list[Line]) -> dict[int, str]:
    """By line, the numbers of the parts (1), (2)…, where each is followed by its own answer."""
    found: dict[int, str] = {}
    latest: dict[int, str] = {}
    for index, line in enumerate(lines):
        if number := PART_NUMBER.match(line.text):
            latest = {index: number[0].strip()}
        if ANSWER.search(line.text):
            if not found and not latest:
                return {}
            found, latest = found | latest, {}
    return found if len(found) > 1 else {}


def _take_type_tag(draft: Draft) -> None:
    first, newline, rest = draft.prompt.partition("\n")
    tag = _TYPE_TAG.search(first)
    if tag and (kind := type_named(tag["name"] or tag["bare"])):
        draft.type = kind
        points = f"({tag['points']})" if tag["points"] else ""
        draft.prompt = f"{first[: tag.start()]}{points}{first[tag.end() :]}{newline}{rest}".strip()


def _has_options_in_parts(stem: str) -> bool:
    """As opposed to numbered statements with one list of options below them."""
    parts = split_parts(stem)[1]
    return bool(parts) and (all(map(points_in, parts)) or any(split_options(part)[1] for part in parts[:-1]))


def take_options(draft: Draft) -> None:
    """In an open question, lettered lines are part of the stem, unless its key is a letter."""
    stem, options = split_options(draft.prompt)
    if not options:
        stem, options = _unlettered_options(draft)
    if not options or not _may_have_options(draft, options):
        return
    if draft.type in (QuestionType.OPEN, QuestionType.BLANK):
        draft.type = None
    last, *after = options[-1].split("\n")
    if (points := POINTS.search(last)) and points.start() and points[1]:
        stem, last = f"{stem}\n{points[0]}", last[: points.start()]
    draft.prompt, draft.options = stem.rstrip(), [*options[:-1], last]
    for text in after:
        _place_after_options(draft, text.strip())
    if any(map(holds_another_option, draft.options)):
        draft.doubts.append(_("Its options' letters are out of order. Check the options."))


def _may_have_options(draft: Draft, options: list[str]) -> bool:
    if draft.type is QuestionType.TRUE_FALSE:
        return all(verdict(TICKED.sub("", option.partition("\n")[0])) for option in options)
    if draft.type in CHOICES or letters(draft.answer):
        return True
    return draft.type is None and len(draft.answer) <= max(map(len, options)) + WRAPPED_LINE_CHARS


def _unlettered_options(draft: Draft) -> tuple[str, list[str]]:
    """Surveys list options one to a line."""
    first, *others = draft.prompt.split("\n")
    others = [text for text in others if not POINTS.fullmatch(text.strip())]
    is_closed = draft.type in (*CHOICES, QuestionType.TRUE_FALSE) or any(map(TICKED.search, others))
    if len(others) < 2 or not is_closed:
        return draft.prompt, []
    return first, [_BULLET.sub("", text).strip() for text in others]


def _place_after_options(draft: Draft, text: str) -> None:
    if POINTS.fullmatch(text):
        draft.prompt += f"\n{text}"
    elif not draft.answer and text.isupper() and letters(text):
        draft.answer = text
    elif mark := _OPTION_LETTER.match(text):
        draft.options.append(text[mark.end() :])
        draft.doubts.append(_("Its options' letters are out of order. Check the options."))
    elif len(draft.options[-1]) >= WRAPPED_LINE_CHARS or not draft.options[-1]:
        draft.options[-1] += f"\n{text}"
    else:
        draft.explain(text)
        message = _("“%(text)s” stands after its options, and was taken as an explanation.")
        draft.doubts.append(message % {"text": excerpt(text)})


def _take_coloured_options(draft: Draft, lines: list[Line]) -> None:
    coloured = "|".join(bare_words(line.coloured) for line in lines[1:])
    marked = [
        index
        for index, option in enumerate(draft.options)
        if re.search(rf"{chr(ord('a') + index)}{re.escape(bare_words(plain(option)))}", coloured)
    ]
    if not draft.is_answered and 0 < len(marked) < len(draft.options):
        draft.correct = marked
        draft.doubts.append(_("Its key was taken from the options that are in colour."))
