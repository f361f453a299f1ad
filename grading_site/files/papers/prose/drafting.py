"""One question's pieces as a draft: its stem, options, answer and explanation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from django.utils.translation import gettext as _

from grading_site.files.lines import UNDERLINE_END, UNDERLINE_START, plain
from grading_site.files.papers.blanks import share_numbered_blanks, take_written_in
from grading_site.files.papers.drafts import CHOICES, Draft
from grading_site.files.papers.options import holds_another_option, split_options
from grading_site.files.papers.prose.cues import TYPE_TAG, Span
from grading_site.files.papers.prose.cutting import SIGN
from grading_site.files.papers.prose.labels import Part
from grading_site.files.papers.prose.materials import Material
from grading_site.files.papers.prose.numbers import Family, numbers_at, split_parts
from grading_site.files.papers.prose.points import POINTS, points_in
from grading_site.files.papers.prose.search import Step, is_part, text_of
from grading_site.files.papers.stem_keys import TICKED, take_key_from_options, take_key_from_stem
from grading_site.files.papers.wording import bare_words, letters, type_named, verdict
from grading_site.files.values import Role
from termsim_engine.scoring.rubric import QuestionType

_BULLET = re.compile(r"^\s*[□○◯●☐•]\s*")
_SCORE_GIVEN = re.compile(r"(?m)(?:^|\s)得分[:：]\s*[\d.]{1,6}\s*分?\s*$|^[\d.]{1,6}\s*分$")
_ONLY_SIGNS = re.compile(rf"(?:{SIGN}[\s,，、;；]*+){{2,}}+")


@dataclass
class Question:
    """A main question. `moved` has the pieces that were said to be its key, each with the start that was named."""

    steps: list[Step]
    above: list[Step] = field(default_factory=list)
    material: Material | None = None
    moved: dict[Span, tuple[int, int]] = field(default_factory=dict)
    draft: Draft = field(default_factory=Draft)

    @property
    def label(self) -> str:
        return number.label if (number := self.steps[0].number) else ""

    @property
    def has_own_answers(self) -> bool:
        """Whether its parts are each followed by an answer."""
        roles = [step.role for step in self.steps if step.role in (Role.STEM, Role.ANSWER)]
        runs = [role for role, _group in groupby(roles)]
        return runs.count(Role.ANSWER) > 1

    def settle_options(self) -> None:
        """Once it has its key: letters make it a choice, and a long answer makes lettered lines part of its stem."""
        draft = self.draft
        has_letters = bool(letters(re.split(r"[\s。(（]", draft.answer)[0][:9])) and draft.answer[0].isupper()
        if not draft.options and self.material and (has_letters or draft.type in CHOICES):
            draft.options = self.material.options()
        if (
            draft.options
            and draft.type in (QuestionType.OPEN, QuestionType.BLANK)
            and (has_letters or not draft.answer)
        ):
            draft.type = None


def draft_of(question: Question, kind: QuestionType | None, before: Question | None) -> Draft:
    steps = sorted([*question.above, *question.steps], key=lambda step: step.span.place)
    asking = [step for step in steps if step.role in (Role.STEM, Role.OPTION, Role.INSTRUCTION) and not step.in_key]
    draft = _asked(asking, Draft(label=question.label, type=kind))
    if question.material and not bare_words(draft.prompt):
        draft.prompt = question.material.around(draft.label) or draft.prompt
    for step in steps:
        _take_line(step, draft)
        if step.span.label is Part.TYPE:
            draft.type = type_named(step.span.body) or draft.type
        elif step.span.label is Part.POINTS:
            draft.points = next(iter(points_in(step.span.text.strip())), None)
    _take_answer(question, steps, draft)
    draft.explain(
        text_of(
            [s for s in steps if s.role is Role.EXPLANATION and s.span.label not in (Part.TYPE, Part.POINTS)], _words
        )
    )
    if again := [step for step in steps if step.role in (Role.STEM, Role.OPTION) and step.in_key]:
        _take_key_from_copy(_asked(again, Draft(type=draft.type)), draft)
    number, previous = question.steps[0].number, before and before.steps[0].number
    if number and previous and not number.follows(previous) and number.value != 1:
        message = _("It is numbered %(number)s but follows %(previous)s. A question may be missing.")
        draft.doubts.append(message % {"number": number.label, "previous": previous.label})
    return draft


def _words(step: Step) -> str:
    """Without the number or the label that its role accounts for."""
    span = step.span
    if step.kind == "gap":
        return ""
    is_labelled = span.label and (step.role is not Role.STEM or step.kind == "question")
    words = span.after(step.number) if step.number or is_labelled else span.text
    return words if step.role in (Role.STEM, Role.OPTION) or (span.index and words == span.text) else words.lstrip()


def _asked(steps: list[Step], draft: Draft) -> Draft:
    """The stem and the options, and any key that is marked among them."""
    listed = [step for step in steps if step.role is Role.OPTION]
    draft.options = _options(listed, draft)
    if len(draft.options) < 2 or steps[-1].role is Role.STEM or _has_options_in_parts(text_of(steps, _words)):
        draft.options, listed = [], []
    draft.prompt = text_of([step for step in steps if not (listed and step.role is Role.OPTION)], _words)
    if draft.options and (points := POINTS.search(draft.options[-1])) and points.start() and points[1]:
        draft.prompt, draft.options[-1] = f"{draft.prompt}\n{points[0]}", draft.options[-1][: points.start()]
    _take_type_tag(draft)
    take_key_from_options(draft)
    _take_colours(steps, draft)
    if draft.type is QuestionType.TRUE_FALSE and not all(verdict(TICKED.sub("", option)) for option in draft.options):
        draft.type = None
    return draft


def _has_options_in_parts(text: str) -> bool:
    """As opposed to numbered statements with one list of options below them."""
    parts = split_parts(text)[1]
    is_own = parts and (all(map(points_in, parts)) or re.search(r"[(（]\s*[)）]", parts[-1].partition("\n")[0]))
    return bool(is_own) or any(split_options(part)[1] for part in parts[:-1])


def _options(steps: list[Step], draft: Draft) -> list[str]:
    text = text_of(steps)
    lead, options = split_options(text)
    if lead.strip() or not options:
        # Their letters are missing or wrong, so each line is one.
        lines = text.split("\n")
        options = [_BULLET.sub("", _without_letter(line)).strip() for line in lines] if text else []
        is_astray = any(_without_letter(line) != line for line in lines)
    else:
        count = len(options)
        options = [each.strip() for option in options for each in re.split(r"\n\s*[A-J][.．、)）]", option)]
        is_astray = len(options) > count
    if len(options) > 1 and (is_astray or any(map(holds_another_option, options))):
        draft.doubts.append(_("Its options' letters are out of order. Check the options."))
    return options


def _without_letter(line: str) -> str:
    return next((line[n.end :] for n in numbers_at(line) if n.family is Family.LETTER and not n.weak), line)


def _take_type_tag(draft: Draft) -> None:
    first, newline, rest = draft.prompt.partition("\n")
    tag = TYPE_TAG.search(first)
    if tag and (kind := type_named(tag["name"] or tag["bare"])):
        draft.type = kind
        points = f"({tag['points']})" if tag["points"] else ""
        draft.prompt = f"{first[: tag.start()]}{points}{first[tag.end() :]}{newline}{rest}".strip()


def _take_colours(steps: list[Step], draft: Draft) -> None:
    """Some options in colour are the key. So are some words of a blank's stem, as if they were underlined."""
    lines = [step.span.line for step in steps if step.span.line.coloured]
    coloured = "|".join(bare_words(line.coloured) for line in lines)
    marked = [at for at, option in enumerate(draft.options) if f"{chr(ord('a') + at)}{bare_words(option)}" in coloured]
    if not draft.is_answered and 0 < len(marked) < len(draft.options):
        draft.correct = marked
        draft.doubts.append(_("Its key was taken from the options that are in colour."))
    if draft.type is not QuestionType.BLANK or UNDERLINE_START in draft.prompt:
        return
    done, rest = "", draft.prompt
    for line in {line.place: line for line in lines if bare_words(line.coloured) != bare_words(line.text)}.values():
        for is_coloured, runs in groupby(line.runs, lambda run: run.coloured):
            words = "".join(run.text for run in runs).strip()
            if words and words in rest:
                before, _words, rest = rest.partition(words)
                is_key = is_coloured and bare_words(words) and not POINTS.fullmatch(words)
                done += before + (f"{UNDERLINE_START}{words}{UNDERLINE_END}" if is_key else words)
    draft.prompt = done + rest


def _take_line(step: Step, draft: Draft) -> None:
    """Its formatting, pictures and doubts. A line that holds several questions gives its pictures to the first."""
    line, is_secret = step.span.line, step.role not in (Role.STEM, Role.OPTION, Role.INSTRUCTION) or step.in_key
    if not step.span.index:
        draft.source.add(line, secret=is_secret)
        draft.doubts += line.doubts
    elif step.number and step.kind != "gap":
        draft.source.add(replace(line, runs=[run for run in line.runs if not run.picture]), secret=is_secret)
    if "picture" in step.span.cues and line.pictures and not is_secret:
        draft.doubts.append(_("It has a picture. Check that it belongs here."))


def _take_answer(question: Question, steps: list[Step], draft: Draft) -> None:
    # A choice has one key, so one that was moved to it takes the place of any other.
    is_replaced = bool(question.moved) and (draft.is_choice or draft.type is QuestionType.TRUE_FALSE)
    answering = [s for s in steps if s.role is Role.ANSWER and (not is_replaced or s.span in question.moved)]
    numbers = dict(_part_numbers(question, steps))
    text = text_of(answering, lambda step: numbers.get(step.span, "") + _words(step))
    # Platforms may print the answer twice.
    half = len(lines := text.split("\n")) // 2
    text = (
        "\n".join(lines[half:])
        if lines[:half] == lines[half:] and sum(bool(s.span.label) for s in answering) > 1
        else text
    )
    if answering and answering[0].mode == "bare":
        text = text.lstrip(" :：—－-\t\u3000")
        draft.doubts.append(_("No label marks its answer, so the text after the question was taken for it."))
    if answering and answering[0].in_key and (points := POINTS.match(text)):
        draft.points, text = next(iter(points_in(points[0])), None), text[points.end() :]
    if any(step.kind == "attempt" for step in steps):
        draft.doubts.append(_("It came with someone's own answer, which was left out."))
        text = _SCORE_GIVEN.sub("", text)
    if text.strip():
        draft.answer = text.strip().lstrip(":：").rstrip(",，;；" if answering[-1].number else "")
        draft.correct = [] if is_replaced else draft.correct


def _part_numbers(question: Question, steps: list[Step]) -> Iterator[tuple[Span, str]]:
    """The pieces that open a part's answer without saying so, each with that part's number."""
    parts = {step.span.start: step.span for step in steps if step.role is Role.STEM and is_part(step.span)}
    part, has_own_answers = None, question.has_own_answers
    for step in steps:
        part = parts.get(step.span.start, part) if has_own_answers else None
        if step.role is Role.ANSWER and _words(step).strip():
            if named := parts.get(question.moved.get(step.span, (-1, -1)), part):
                yield step.span, named.text[: named.numbers[-1].end].strip()
            part = None


def _take_key_from_copy(copy: Draft, draft: Draft) -> None:
    """A key may give the question again, with its answer written in."""
    take_key_from_stem(copy)
    draft.points = draft.points or next(iter(points_in(copy.prompt.partition("\n")[0])), None)
    if not (draft.is_answered or draft.is_choice) and draft.type is not QuestionType.OPEN and not copy.answer:
        copy.answer = "\n".join(take_written_in(copy)) if bare_words(copy.prompt) != bare_words(draft.prompt) else ""
    draft.answer, draft.correct = draft.answer or copy.answer, draft.correct or copy.correct
    draft.explain(copy.explanation)


def share_pooled_keys(questions: list[Question]) -> None:
    """One answer may hold the keys of a whole section, with no question's number: BADC, or its blanks as (1), (2)…"""
    drafts = [question.draft for question in questions]
    entries = [step for question in questions for step in question.steps if step.role is Role.ANSWER]
    if len(drafts) < 2 or any(step.number and step.number.family is Family.PLAIN for step in entries):
        return
    pool = text_of(sorted(entries, key=lambda step: step.span.place), lambda step: step.span.body)
    if all(draft.type is QuestionType.BLANK for draft in drafts) and share_numbered_blanks(pool, drafts):
        return
    if sum(draft.is_answered for draft in drafts) == 1 and _ONLY_SIGNS.fullmatch(plain(pool)):
        ways = (re.findall(f"{SIGN}+", pool), re.findall(SIGN, pool))
        for draft, key in zip(drafts, next((keys for keys in ways if len(keys) == len(drafts)), []), strict=False):
            draft.answer = key
