"""The words by which papers name question types, verdicts and option letters."""

import re
import tomllib
from importlib.resources import files

from grading_site.files.text import half_width
from termsim_engine.scoring.rubric import QuestionType
from termsim_engine.text.verdict import verdict_sign

_WORDS = tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))
_TYPES = [(QuestionType(kind), re.compile("|".join(patterns))) for kind, patterns in _WORDS["types"]]
_AROUND_LETTERS = re.compile(r"^故?选|[\s,、;/|┋.。()\[\]【】和]")


def type_named(text: str) -> QuestionType | None:
    folded = half_width(text[:200]).lower()
    return next((kind for kind, pattern in _TYPES if pattern.search(folded)), None)


def verdict(text: str) -> str | None:
    """`true` or `false`, if the text is only a verdict."""
    return {True: "true", False: "false", None: None}[verdict_sign(text)]


def letters(text: str) -> str | None:
    """`a、c` as `AC`, if the text is only option letters."""
    bare = _AROUND_LETTERS.sub("", half_width(text).upper())
    is_key = re.fullmatch("[A-Z]+", bare) and len(set(bare)) == len(bare)
    return "".join(sorted(bare)) if is_key else None


def bare_words(text: str) -> str:
    """For telling whether two texts are the same but for spaces and punctuation."""
    return re.sub(r"[\W_]", "", half_width(text)).lower()


def without_answer_label(text: str) -> str:
    return re.sub(r"^(?:参考|标准)?答案?[:：]\s*", "", text)
