"""Keys written into a stem or beside an option. They must not stay where students would read them."""

import re

from django.utils.translation import gettext as _

from grading_site.files.lines import UNDERLINE_END, UNDERLINE_START, plain
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.wording import letters, verdict
from termsim_engine.scoring.rubric import QuestionType

USUAL_OPTIONS = "ABCDEFGH"
TICKED = re.compile(r"[(（\[【]\s*(?:正确答案|正确选项|答案|正确|[√✓✔]|(?i:correct))\s*[)）\]】]\s*$|(?<=\S)\s?[√✓✔]$")

_EMPTY = "（　）"
_EMPTY_BRACKETS = re.compile(r"[(（]\s*[)）]")
_KEY = re.compile(
    rf"""[(（\[【] (?P<bracketed>[^()（）\[\]【】\n]{{1,32}}) [)）\]】]
      | [_＿{UNDERLINE_START}]{{1,40}} \s* (?P<ruled>[A-H]{{1,8}}|[√×对错]) \s* [_＿{UNDERLINE_END}]+
      | (?<=\s\s) (?P<spaced>[A-H]{{1,5}}) (?=\s\s)
      | (?<=[\s。？?：)）]) (?P<last>[A-H]{{1,8}}|[√×✓✗对错T]|正确|错误) [\s。]*$""",
    re.VERBOSE,
)
_LONE_KEY = re.compile(r"\s[(（]\s*([A-H]{1,8})\s*[)）]$")


def take_key_from_options(draft: Draft) -> None:
    if ticked := [index for index, option in enumerate(draft.options) if TICKED.search(option)]:
        draft.options = [TICKED.sub("", option).strip() for option in draft.options]
        draft.correct = draft.correct or ticked
    elif draft.options and not draft.is_answered and (key := _LONE_KEY.search(draft.options[-1])):
        draft.options[-1], draft.answer = draft.options[-1][: key.start()], key[1]


def take_key_from_stem(draft: Draft) -> None:
    if not draft.is_choice and draft.type not in (QuestionType.TRUE_FALSE, None):
        return
    keys = [match for match in _KEY.finditer(draft.prompt) if _is_key(match, draft)]
    if not keys:
        return
    key = keys[-1]
    before, after = draft.prompt[: key.start()], draft.prompt[key.end() :]
    if not draft.is_choice and before.strip() and re.search(r"\w", after):
        # What follows a verdict corrects the statement, and so gives the verdict away.
        draft.explain(after)
        after = ""
    draft.prompt = before + ("" if _EMPTY_BRACKETS.search(before) else _EMPTY) + after
    if not draft.answer:
        draft.answer = _text(key)
    elif _meaning(draft.answer, draft) not in (None, _meaning(_text(key), draft)):
        draft.doubts.append(_("Its text gave another key, “%(key)s”, which was taken out.") % {"key": _text(key)})


def _text(match: re.Match[str]) -> str:
    return plain(match[str(match.lastgroup)]).strip("_＿ ")


def _meaning(text: str, draft: Draft) -> str | None:
    if not draft.is_choice:
        # A small x in brackets is more likely algebra, unless the section says that verdicts are wanted.
        return verdict(text) if draft.type or text not in ("x", "y", "t", "v", "n", "f") else None
    key = letters(text)
    return key if key and set(key) <= set(USUAL_OPTIONS[: len(draft.options) or None]) else None


def _is_key(match: re.Match[str], draft: Draft) -> bool:
    text = _text(match)
    before, after = draft.prompt[: match.start()], draft.prompt[match.end() :]
    at_edge = not before.strip() or not after.partition("\n")[0].strip("。.？?：: ")
    if not _meaning(text, draft):
        return False
    if match.lastgroup == "last":
        return not draft.answer or _meaning(draft.answer, draft) == _meaning(text, draft)
    if _EMPTY_BRACKETS.search(draft.prompt):
        # The answer's place is still empty, so this is wording, as in 维生素（A）, unless it comes right after.
        return at_edge and bool(_EMPTY_BRACKETS.search(before[-12:]))
    if not draft.is_choice:
        return at_edge or before.rstrip().endswith(("。", ".")) or text in "√×"
    return at_edge or (text.isupper() and _meaning(draft.answer or text, draft) == _meaning(text, draft))
