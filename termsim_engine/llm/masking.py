"""Hide who wrote an answer before it is sent anywhere. Each hidden character is replaced, so offsets still hold."""

import re
from collections.abc import Iterable

from termsim_engine.scoring.rubric import Question
from termsim_engine.text.normalize import fold, normalize

MASK = "█"

_INTRODUCED = re.compile(
    r"(?:姓\s*名\s*[:是]|(?:考生|答题人|\bmy name)\s*:|我叫|我的名字[是叫]|\bmy name is)\s*"
    r"(?P<name>[a-z]+(?: [a-z]+)?|[一-鿿]{2,4})"
    r"|(?:学\s*号|学籍号|考号|考生号|准考证号?|座位?号|\bstudent (?:id|number))\s*[:是为]?\s*"
    r"(?P<number>[a-z]{0,4}\d[\da-z-]*)"
    # A mobile number, an identity card's and an e-mail address.
    r"|(?<![\d.])(?P<contact>1[3-9]\d{9}|[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dx])(?!\d)"
    r"|(?P<address>[a-z\d._-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z]{2,20}){1,3})"
)
# These would hide the answer's own sums and words, and tell nobody who wrote it.
_TOO_SHORT = re.compile(r"[1-9]\d{0,3}|[a-z\d]{1,2}|.?")


class Masker:
    """Hides the class's names and numbers, and whatever is introduced as one, unless the question itself has it."""

    def __init__(self, question: Question, identities: Iterable[str]) -> None:
        standards = question.rubric.standard_answers
        points = (point.text for standard in standards for point in standard.points)
        self._own = _squeezed(
            " ".join([question.prompt, question.material, *(each.text for each in standards), *points])
        )
        known = set(map(_squeezed, identities))
        self._identities = [each for each in known if not _TOO_SHORT.fullmatch(each) and each not in self._own]

    def __call__(self, text: str) -> str:
        source, characters = normalize(text), list(text)
        squeezed = "".join(source.text.split())
        spans = [found.span(found.lastgroup or 0) for found in _INTRODUCED.finditer(source.text)]
        spans = [(start, end) for start, end in spans if _squeezed(source.text[start:end]) not in self._own]
        for identity in filter(squeezed.__contains__, self._identities):
            spans += [found.span() for found in re.finditer(_as_typed(identity), source.text)]
        for start, end in (source.raw_span(*span) for span in spans):
            characters[start:end] = MASK * (end - start)
        return "".join(characters)


def _squeezed(text: str) -> str:
    return "".join(fold(text).split())


def _as_typed(identity: str) -> str:
    """A pattern that allows spaces. A name in letters is not looked for inside a longer word, nor 001 in 0.001."""
    if re.fullmatch(r"\d{1,4}", identity):
        return rf"(?<!\d)(?<!\d\.){identity}(?!\.?\d)"
    spaced = r"\s{0,3}".join(map(re.escape, identity))
    return f"(?<![a-z]){spaced}(?![a-z])" if identity.isascii() and identity.isalpha() else spaced
