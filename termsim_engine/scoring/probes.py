"""Answers that deserve nothing, made from a question, to show a teacher what the rubric would give them."""

import re
from itertools import groupby
from statistics import median

from termsim_engine.scoring.rubric import Question
from termsim_engine.text.normalize import fold
from termsim_engine.text.reading import Cut, Role, Word, read
from termsim_engine.text.verdict import bare_verdict

_VERB = re.compile("是|能|可以|会|把|使|将|有|比|is$|are$|was$|were$|can$|will$")
_FEWEST_KEYWORDS = 6


def make_probes(question: Question, cut: Cut) -> dict[str, str]:
    probes = {"copied_question": question.prompt, "copied_material": question.material}
    points = [
        point.text
        for standard in question.rubric.standard_answers[:1]
        for point in standard.points
        if not point.person_only
    ]
    statements = [read(fold(text), cut) for text in points if bare_verdict(text) is None]
    keywords = sorted({word.text for words in statements for word in words if word.role is Role.CONTENT})
    # Where the points are bare names, a list of them is the right answer.
    if len(keywords) >= _FEWEST_KEYWORDS and median(sum(word.is_content for word in words) for words in statements) > 3:
        probes["keyword_list"] = "、".join(keywords)
    probes["negated"] = "；".join(_negated(text, cut) for text in points)
    return {name: text for name, text in probes.items() if text.strip()}


def _negated(point: str, cut: Cut) -> str:
    text = fold(point)
    if (holds := bare_verdict(point)) is not None:
        return ("正确", "错误", "True", "False")[2 * text.isascii() + holds]
    clauses = groupby(read(text, cut), key=lambda word: word.clause)
    return "，".join(_denied(text, list(words)) for _, words in clauses)


def _denied(text: str, words: list[Word]) -> str:
    start, end = words[0].start, words[-1].end
    if negator := next((word for word in words if word.role is Role.NEGATOR), None):
        rest = re.sub("^(?:并?[不没未非无]|not?|never|non)", "", negator.text) if len(negator.text) > 1 else ""
        return text[start : negator.start] + ("" if negator.text.isascii() else rest) + text[negator.end : end]
    verb = next((word for word in words[:-1] if _VERB.fullmatch(word.text)), None)
    if text.isascii():
        return f"{text[start : verb.end]} not{text[verb.end : end]}" if verb else f"not {text[start:end]}"
    if verb:
        return text[start : verb.start] + ("没" if verb.text == "有" else "不") + text[verb.start : end]
    return "并非" + text[start:end]
