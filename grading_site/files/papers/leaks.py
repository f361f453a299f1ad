"""Text that looks like a key, in what students will see."""

import re

from grading_site import richtext
from grading_site.files.papers.drafts import CHOICES
from grading_site.files.papers.prose.labels import asks, holds_command
from grading_site.files.papers.prose.numbers import split_parts
from grading_site.files.papers.stem_keys import TICKED
from grading_site.files.papers.wording import bare_words, letters, verdict
from grading_site.files.values import PaperQuestion
from termsim_engine.scoring.rubric import QuestionType

# A shorter standard answer may well be words of its question.
MIN_ANSWER_CHARS = 12
MIN_STATEMENT_CHARS = 4

_SOME_TEXT = r"\s*[^\s_＿(（.…].{0,30}"
_ANYWHERE = re.compile(
    rf"""(?: [【\[〖] \s* (?:参考|标准|正确|\d+题)? (?:答案|解析|详解|解答) \s* [】\]〗]
           | (?<![^\W\dA-Z]) (?:参考|标准|正确)?答案\s*[:：] | (?<!\w) (?:解析|评分标准)[:：]
           | (?im:^answers?:) | (?m:^\W*(?:参考)?答案$) ) {_SOME_TEXT}
       | 故选\s*[:：]?\s*[A-H]
       | (?<![\d.]) \d{{1,3}}\s*[-~～—]\s*\d{{1,3}} [\s.:：、]* [A-H√×]{{3,}} (?![A-Za-z])
       | (?: (?<![\d.]) \d{{1,3}}\s*[.．、]\s*[A-H√×]{{1,4}} (?:[\s,，;；]+|$) ){{3}}""",
    re.VERBOSE,
)
# A material may be an interview.
_IN_QUESTION = re.compile(rf"(?<!\w)答[:：]{_SOME_TEXT}")
_BRACKETED = re.compile(r"[(（]\s*([^()（）\n]{1,12}?)\s*[)）]")
_AFTER_BRACKETS = re.compile(r"[(（]\s*[)）][。.\s]*(?:[A-H]{1,8}|[√×])[。.\s]*$")
_EMPTY_BRACKETS = re.compile(r"[(（]\s*[)）]")
_SENTENCE = re.compile(r"[^?？。\n]+[?？。]?")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|[_＿]{12,}")
# What follows these words is part of the question.
_SETS_OUT = re.compile(
    r"下[面列图表述文]|[如以]下|材料|案例|程序|代码|句子|翻译|已知|写一|作文|^\W*(?:要求|提示|注意?|附)[:：]"
    r"|(?i:following|below|write)"
)
_DEFINED_TERM = re.compile(r"[^\n:：，。]{1,20}[\n:：]\s*([^_＿]{12,})")
_REST_OF_ROW = re.compile(r"[?？。]\t(.*\t.*\t.*)")


def shown_key(question: PaperQuestion) -> str:
    """The first such text in the question, its material or its section's heading. Empty if there is none."""
    own = [question.prompt, *question.options]
    section = [question.section.heading, question.section.instruction] if question.section else []
    found = (
        *map(_ANYWHERE.search, [*own, richtext.to_text(question.material), *section]),
        *map(_IN_QUESTION.search, own),
        *map(TICKED.search, question.options),
    )
    marked = next((match[0].strip() for match in found if match), "")
    return marked or _own_key(question) or _unlabelled_answer(question)


def _unlabelled_answer(question: PaperQuestion) -> str:
    """In a question that has no key: a term's definition, the rest of a pasted row, or statements after the asking."""
    if question.reference:
        return ""
    is_term = question.section and re.search("名词|术语", question.section.heading)
    if found := (is_term and _DEFINED_TERM.match(question.prompt)) or _REST_OF_ROW.search(question.prompt):
        return found[1]
    if question.type is not QuestionType.OPEN or any(map(asks, split_parts(question.prompt)[1])):
        return ""
    sentences = _SENTENCE.findall(_ASIDE.sub("", question.prompt))
    last = max((at for at, text in enumerate(sentences) if asks(text) or holds_command(text)), default=None)
    if last is None or any(map(_SETS_OUT.search, sentences[last:])):
        return ""
    statements = "".join(sentences[last + 1 :]).strip()
    has_asked = sentences[last].endswith(("?", "？", "。"))
    return statements if has_asked and len(bare_words(statements)) >= MIN_STATEMENT_CHARS else ""


def _own_key(question: PaperQuestion) -> str:
    """Its key in the stem's brackets, or its standard answer in the stem."""
    if question.type is QuestionType.OPEN:
        words = bare_words(question.reference)
        return question.reference if len(words) >= MIN_ANSWER_CHARS and words in bare_words(question.prompt) else ""
    if beside := _AFTER_BRACKETS.search(question.prompt):
        return beside[0]
    if question.type is QuestionType.BLANK or _EMPTY_BRACKETS.search(question.prompt):
        return ""
    for bracketed in _BRACKETED.finditer(question.prompt):
        key = letters(bracketed[1]) if question.type in CHOICES else verdict(bracketed[1])
        is_variable = bracketed[1].isascii() and bracketed[1].islower() and len(bracketed[1]) == 1
        if key and not is_variable and key == (question.reference or key) and (question.reference or len(key) == 1):
            return bracketed[0]
    return ""
