"""The keys of blanks: written as one text, or into the blanks themselves."""

import re
from itertools import islice

from django.utils.translation import gettext as _

from grading_site.files.lines import GAP, UNDERLINE_END, UNDERLINE_START, plain
from grading_site.files.papers.drafts import Draft
from termsim_engine.scoring.keys import count_blanks

UNDERLINED = re.compile(f"[_＿]{{0,40}}{UNDERLINE_START}([^{UNDERLINE_START}{UNDERLINE_END}]*){UNDERLINE_END}[_＿]*")
# Then the underlined words are what the question is about, and not its answer.
SPEAKS_OF_UNDERLINE = re.compile(r"[画划加].{0,2}线的?(?:句|词|字|部分|语句)|(?i:underlined)")

_ON_A_RULE = re.compile(r"(?<![_＿])[_＿]{2,}+ *+([^_＿\s，。、；][^_＿，。；\n]{0,40}?) *[_＿]{2,}")
_IN_BRACKETS = re.compile(r"[(（【](?!\d[)）]\w{2})\s*+([^()（）【】\s][^()（）【】\n]{0,40}?)\s*[)）】]")
_AFTER_THE_STEM = re.compile(r"(?<=[。.？?\s])[(（【]([^()（）【】\n]{1,200})[)）】]\s*$")
_AFTER_A_RULE = re.compile(r"(?<=[_＿]{2})[(（]([^()（）\n]{1,40})[)）]")
# What is left of an underlined blank in pasted text, empty or filled in.
_WIDE_SPACE = re.compile(r"[ \xa0]{4,}|\u3000[ \u3000]+")
_BETWEEN_SPACES = re.compile(r"(?<=[\u4e00-\u9fff、：，])[ \xa0\u3000]++(\S{1,30})[ \xa0\u3000]++(?![ -~])")
_HINT = re.compile(r"填|写|保留|单位|精确|用.*表示|[“\"]")
_CONJUNCTION = re.compile("[和与及或、]|以及|and|or")
_BLANK_NUMBER = r"(?:[①-⑳](?:[.．](?!\d))?|[(（]\d{1,2}[)）]|第[一二三四五六七八九十\d]{1,2}空[:：]?|填?空\d{1,2}[:：])"
_NUMBERED_GAP = re.compile(rf"{UNDERLINE_START}[\s_＿]*[(（](\d{{1,2}})[)）][\s_＿]*{UNDERLINE_END}")
_SCORING_NOTE = re.compile(
    r"[(（](?:每空[^()（）]{1,20}|[\d.]{1,5}分|[^()（）]{0,8}(?:顺序|互换|先后)[^()（）]{0,6})[)）]"
)
_ALTERNATIVE = re.compile(r" ?[(（]或者?([^()（）]{1,40})[)）]| 或 ")
# A worked solution ends with the key.
_CONCLUSION = re.compile(r"故答案[为是][:： ]*(\S.*?)[．。.]?\s*$", re.DOTALL)
# The strongest first.
_SEPARATORS = (
    "\n",
    _BLANK_NUMBER,
    "[\n；;┋]",
    "[\n；;，,]",
    "[\n；;，,、]",
    r"\s{2,}|[\t\u3000]",
    r"[\s；;，,、]",
    r"\|",
)
_SURE_SEPARATORS = 3


def share_numbered_blanks(key: str, drafts: list[Draft]) -> bool:
    """A section may number its blanks straight through, and its key likewise. False if this key is not of that kind."""
    before, *answers = re.split(_BLANK_NUMBER, key)
    gaps = [count_blanks(draft.prompt) for draft in drafts]
    if before.strip() or len(answers) != sum(gaps) or not all(gaps):
        return False
    remaining = (answer.strip().strip("；;，,、。") for answer in answers)
    for draft, count in zip(drafts, gaps, strict=True):
        draft.blanks = list(islice(remaining, count))
    return True


def blanks_key(draft: Draft) -> str:
    """One blank a line, with | between its alternatives."""
    draft.prompt = _NUMBERED_GAP.sub(rf"(\1){GAP}", draft.prompt)
    if draft.blanks:
        return "\n".join(plain(blank).replace("\n", " ") for blank in draft.blanks)
    if concluded := _CONCLUSION.search(draft.answer):
        draft.answer, draft.explanation = concluded[1], f"{draft.answer}\n{draft.explanation}"
    if draft.answer:
        _empty_blanks_that_show(draft)
        if not count_blanks(draft.prompt):
            draft.prompt = _WIDE_SPACE.sub(GAP, draft.prompt)
    blanks = _split(draft.answer, count_blanks(draft.prompt)) if draft.answer else take_written_in(draft)
    gaps = count_blanks(draft.prompt)
    if blanks and gaps and gaps != len(blanks):
        message = _("It has %(gaps)d blanks, but its key has %(keys)d.")
        draft.doubts.append(message % {"gaps": gaps, "keys": len(blanks)})
    return "\n".join(_ALTERNATIVE.sub(lambda match: "|" + (match[1] or ""), blank) for blank in blanks)


def take_written_in(draft: Draft) -> list[str]:
    """Answers written into the stem, which must not stay where students would read them."""
    if underlined := _written(UNDERLINED, draft.prompt):
        draft.prompt = UNDERLINED.sub(GAP, draft.prompt)
        return underlined
    is_spaced = re.search(r"\s\s\S+\s\s(?![)）])", draft.prompt)
    ways = (_take_from_spaces, _take_from_brackets) if is_spaced else (_take_from_brackets, _take_from_spaces)
    found = _take_from_rules(draft) or ways[0](draft) or ways[1](draft)
    if found:
        draft.doubts.append(_("Its key was taken from the words written in its text."))
    return found


def _written(pattern: re.Pattern[str], prompt: str) -> list[str]:
    return [text.strip(" _＿\u3000\xa0") for text in pattern.findall(prompt)]


def _take_from_rules(draft: Draft) -> list[str]:
    found = _written(_ON_A_RULE, draft.prompt)
    # The words between two empty blanks look like a filled one, but leave other rules over, or only join the two.
    leaves_rules = count_blanks(_ON_A_RULE.sub("", draft.prompt))
    if leaves_rules or any(re.fullmatch(_BLANK_NUMBER, text) for text in found):
        return []
    if any(_CONJUNCTION.search(text) and len(text) <= 3 for text in found):
        return []
    if any(len(rule) > 3 for rule in re.findall("[_＿]+", draft.prompt)) and any(len(text) > 8 for text in found):
        return []
    draft.prompt = _ON_A_RULE.sub(GAP, draft.prompt)
    return found


def _take_from_brackets(draft: Draft) -> list[str]:
    gaps = count_blanks(draft.prompt)
    pattern = _IN_BRACKETS if not gaps else _AFTER_THE_STEM if _AFTER_THE_STEM.search(draft.prompt) else _AFTER_A_RULE
    found = _written(pattern, draft.prompt)
    if gaps and any(_HINT.search(text) for text in found):
        return []
    draft.prompt = pattern.sub("" if gaps else GAP, draft.prompt)
    return _split(found[0], gaps) if pattern is _AFTER_THE_STEM else found


def _take_from_spaces(draft: Draft) -> list[str]:
    found = [] if count_blanks(draft.prompt) else _written(_BETWEEN_SPACES, draft.prompt)
    if found:
        draft.prompt = _BETWEEN_SPACES.sub(GAP, draft.prompt)
    return found


def _empty_blanks_that_show(draft: Draft) -> None:
    """The key may be given twice: after the question, and in its blanks."""

    def emptied(match: re.Match[str]) -> str:
        return GAP if match[1].strip() in draft.answer else match[0]

    draft.prompt = UNDERLINED.sub(emptied, draft.prompt)
    if all(text in draft.answer and not _CONJUNCTION.fullmatch(text) for text in _written(_ON_A_RULE, draft.prompt)):
        draft.prompt = _ON_A_RULE.sub(GAP, draft.prompt)
    if not count_blanks(draft.prompt):
        draft.prompt = _IN_BRACKETS.sub(emptied, draft.prompt)


def _split(answer: str, gaps: int) -> list[str]:
    """By the strongest separator that gives each blank its answer."""
    answer = _SCORING_NOTE.sub("", answer)
    ways = [
        [part for piece in re.split(separator, answer) if (part := piece.strip().strip("；;，,、。").strip())]
        for separator in _SEPARATORS
    ]
    fitting = next((parts for parts in ways if len(parts) == gaps), max(ways[:_SURE_SEPARATORS], key=len))
    if re.match(f"{_BLANK_NUMBER}.", answer) and len(fitting) == len(re.findall(_BLANK_NUMBER, answer)):
        # Where the blanks are numbered, 学习通 puts semicolons between one blank's alternatives.
        return [re.sub(f"^{_BLANK_NUMBER}(?=.)", "", part).strip().replace(";", "|") for part in fitting]
    return [re.sub(r"^[(（]\d{1,2}[)）](?=.)(?!.*[(（]\d{1,2}[)）])", "", part).strip() for part in fitting]
