"""One written question's parts: stem, options, answer, explanation and points."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from grading_site.files.papers import patterns
from grading_site.files.papers.drafts import UNDERLINE_END, UNDERLINE_START, Draft, Line
from grading_site.files.papers.wording import letters, split_options, type_named, verdict
from termsim_engine.scoring.rubric import QuestionType

_TYPE_TAG = re.compile(
    r"^\s*[(（\[【]\s*([\u4e00-\u9fff]{2,6})\s*(?:[,，]\s*([\d.]+\s*分))?[)）\]】]|\[([\u4e00-\u9fff]{2,4}题)\]\s*$"
)
_KEY_IN_STEM = re.compile(
    rf"[(（\[【][\s{UNDERLINE_START}]*([^()（）\[\]【】\n]{{1,16}}?)[\s{UNDERLINE_END}]*[)）\]】]"
    rf"|(?:[_＿]+|{UNDERLINE_START})\s*([A-H]{{1,8}})\s*(?:[_＿]+|{UNDERLINE_END})|(?<=[\s。？?：])([A-H]{{1,8}}|[√×对错])\s*$"
)
_CHOICES = (QuestionType.SINGLE, QuestionType.MULTIPLE)


def labelled_parts(lines: list[Line], part: str) -> Iterator[tuple[str, str, Line]]:
    """Each piece of text with the part that the labels so far put it in: `part` at first, then answer or explanation."""
    for line in lines:
        text = line.text
        while True:
            found = [(match, name) for name, pattern in _LABELS if (match := pattern.search(text))]
            if not found:
                break
            match, name = min(found, key=lambda pair: pair[0].start())
            yield part, text[: match.start()], line
            part, text = name, text[match.end() :]
        yield part, text, line


_LABELS = (("explanation", patterns.EXPLANATION), ("answer", patterns.ANSWER))


def read_question(label: str, lines: list[Line], kind: QuestionType | None, *, key_elsewhere: bool) -> Draft:
    draft = Draft(label=label, type=kind)
    texts: dict[str, list[str]] = {"stem": [], "answer": [], "explanation": []}
    for part, text, line in labelled_parts(lines, "stem"):
        if text.strip():
            texts[part].append(text.strip() if part != "stem" else text.rstrip())
        draft.doubts += line.doubts
        if part == "stem":
            draft.pictures += line.pictures
        elif line.pictures:
            draft.doubts.append(_("Its answer has a picture, which was left out."))
        line.pictures, line.doubts = [], []
    stem = _take_options(draft, _take_type_tag(draft, texts["stem"]))
    if not texts["answer"] and not key_elsewhere and draft.type in (QuestionType.OPEN, None) and not draft.options:
        stem, texts["answer"] = _split_unlabelled(stem)
        if texts["answer"]:
            draft.doubts.append(_("No label marks its answer, so the text after the question was taken for it."))
    draft.answer, draft.explanation = "\n".join(texts["answer"]), "\n".join(texts["explanation"])
    draft.prompt = "\n".join(_take_points(draft, stem))
    _take_key_from_stem(draft)
    return draft


def _take_type_tag(draft: Draft, stem: list[str]) -> list[str]:
    if stem and (tag := _TYPE_TAG.search(stem[0])) and (kind := type_named(tag[1] or tag[3])):
        draft.type = kind
        return [_TYPE_TAG.sub(f"({tag[2]})" if tag[2] else "", stem[0], count=1), *stem[1:]]
    return stem


def _take_options(draft: Draft, lines: list[str]) -> list[str]:
    """The rest of the stem. Outside a section of choices, one lettered line alone is not a list of options."""
    stem: list[str] = []
    options: list[str] = []
    for line in lines:
        before, found = split_options(line, len(options)) if len(options) < 10 else (line, [])
        if not options and (not found or ((before.strip() or not stem) and len(found) < 2)):
            stem.append(line)
            continue
        if not options or patterns.POINTS.fullmatch(before.strip()):
            stem.append(before)
        elif before.strip():
            options[-1] += f"\n{before.strip()}"
        options += found
    if not options and draft.type in _CHOICES:
        return stem
    if draft.type not in _CHOICES and (len(options) < 2 or draft.type in (QuestionType.OPEN, QuestionType.BLANK)):
        return lines
    if (last := patterns.POINTS.search(options[-1])) and last.start() and last[1]:
        stem.append(last[0])
        options[-1] = options[-1][: last.start()]
    draft.options = options
    return stem


def _split_unlabelled(lines: list[str]) -> tuple[list[str], list[str]]:
    """The stem runs to the last line that asks something, or is only the first line."""
    asking = [
        index for index, line in enumerate(lines) if re.search(r"[?？]\W*(?:[(（].{1,8}[)）])?\s*$|[_＿]{2}", line)
    ]
    end = asking[-1] + 1 if asking else 1
    if end < len(lines) or not lines:
        return lines[:end], [line.strip() for line in lines[end:]]
    term = re.fullmatch(r"([^:：，。？?]{1,20})[:：](.{8,})", lines[-1])
    if term and not patterns.ASKS.search(lines[-1]) and not re.search("判断|解释|翻译|问题|下列|以下", term[1]):
        return [*lines[:-1], term[1]], [term[2].strip()]
    inline = re.fullmatch(r"(.*[?？](?:\s*[(（][\d.]+分[)）])?)([^?？]{12,})", lines[-1])
    if inline and not patterns.ASKS.search(inline[2].strip()) and not re.match(r"\s*[(（并]", inline[2]):
        return [*lines[:-1], inline[1]], [inline[2].strip()]
    return lines, []


def _take_points(draft: Draft, stem: list[str]) -> list[str]:
    text = "\n".join(stem)
    if note := patterns.PER_BLANK_NOTE.search(text):
        draft.points_per_blank, draft.points = patterns.each_blank(note[0]), patterns.section_total(note[0])
        stem = [line.replace(note[0], "") for line in stem]
    amounts = [amount for line in stem for amount in patterns.points_in(line)]
    if not amounts:
        return stem
    # Several amounts are the parts' points, perhaps with their total before or after.
    draft.points = (
        max(amounts) if 2 * max(amounts) == sum(amounts) and len(amounts) > 2 else sum(amounts[1:], amounts[0])
    )
    return stem if len(amounts) > 1 else [rest for line in stem if (rest := patterns.POINTS.sub("", line)).strip()]


def _take_key_from_stem(draft: Draft) -> None:
    """A key in the stem's brackets must not stay where students would read it."""
    is_choice = draft.type in _CHOICES or (draft.type is None and len(draft.options) > 1)
    if not is_choice and draft.type not in (QuestionType.TRUE_FALSE, None):
        return
    keys = []
    for match in _KEY_IN_STEM.finditer(draft.prompt):
        text = match[1] or match[2] or match[3]
        at_edge = not draft.prompt[: match.start()].strip() or not draft.prompt[match.end() :].strip("。. \n")
        key = letters(text) if is_choice else verdict(text) if at_edge and text != "x" else None
        fits = key and (not is_choice or (text.upper() == text and ord(key[-1]) - ord("A") < (len(draft.options) or 8)))
        if fits and (not draft.answer or key in (letters(draft.answer), verdict(draft.answer))):
            keys.append((match, text))
    if keys and (draft.answer or not re.search(r"[(（]\s*[)）]", draft.prompt)):
        match, text = keys[-1]
        draft.prompt = f"{draft.prompt[: match.start()]}（　）{draft.prompt[match.end() :]}"
        draft.answer = draft.answer or text
