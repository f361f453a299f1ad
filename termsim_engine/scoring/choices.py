"""Choice and true-or-false questions: their keys, and reading answers as people and survey tools write them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from string import ascii_lowercase, ascii_uppercase

from termsim_engine.scoring.amounts import hundredths
from termsim_engine.scoring.evidence import Doubt, Match, MatchKind, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Key, PartialCredit, Question, QuestionType
from termsim_engine.text.normalize import fold
from termsim_engine.text.spelling import spelling
from termsim_engine.text.verdict import find_verdict, verdict_sign

_LEAD = re.compile(r"(?:(?:正确)?答案?[是为]?|我?应?选[择项]?|answer\b)[\s:]*")
_GAP = re.compile(r"(?:[\s,;、/|┋.。&+()\[\]【】]|和|与|及|and\b)*")
_LABEL = re.compile(r"[(\[【]?([a-z])(?:\s*[.、:)\]】]\s*|\s+|(?=[^\x00-\x7f]))")
_WORD = re.compile(r"[a-z]+")
_WORDING = re.compile(r"(?:(?![\s,;、][a-z][.、:)])[^┋|\n]){1,300}")
_DIGITS = {"1": True, "0": False}
_USUAL_LETTERS = 8
_PRIVATE_USE = 0xE000


class ChoiceKey:
    """`right` holds the letters of the right options. A single choice may accept any one of several: `A|B`."""

    def __init__(self, question: Question) -> None:
        self._question, self._key = question, question.key or Key(text="")
        self.right = self.read(self._key.text) or frozenset()
        self.text = ("|" if question.type is QuestionType.SINGLE else "").join(sorted(self.right))

    def read(self, answer: str) -> frozenset[str] | None:
        return read_choice(answer, self._question.options, several=self._question.type is QuestionType.MULTIPLE)

    def stored(self, answer: str) -> str | None:
        return "".join(sorted(self.read(answer) or ())) or None

    def canonical(self, answer: str) -> str:
        # The mark keeps an unreadable answer apart from a choice that is spelt like it.
        return self.stored(answer) or "?" * bool(fold(answer).strip()) + spelling(fold(answer, exact=True))

    def judge(self, answer: str) -> tuple[PointEvidence, ...]:
        chosen, weight, earned = self.read(answer), self._question.max_score, Decimal(0)
        is_single = self._question.type is QuestionType.SINGLE
        is_right = chosen in [{each} for each in self.right] if is_single else chosen == self.right
        if is_right:
            earned = weight
        elif chosen and chosen < self.right and self._question.type is QuestionType.MULTIPLE:
            earned = {
                PartialCredit.NONE: Decimal(0),
                PartialCredit.HALF: hundredths(weight / 2),
                PartialCredit.PROPORTIONAL: hundredths(weight * len(chosen) / len(self.right)),
                PartialCredit.FIXED: min(self._key.partial_points, weight),
                PartialCredit.PER_OPTION: min(self._key.partial_points * len(chosen), weight),
            }[self._key.partial_credit]
        outcome = Outcome.MET if is_right else Outcome.PARTLY if earned else Outcome.MISSED
        match = Match(start=0, end=len(answer), kind=MatchKind.SAME, wanted=self._key.text)
        evidence = PointEvidence(
            text=self._key.text,
            weight=weight,
            earned=earned,
            outcome=outcome,
            matches=() if outcome is Outcome.MISSED else (match,),
            doubt=Doubt.UNREADABLE if chosen is None and fold(answer).strip() else None,
        )
        return (evidence,)


class VerdictKey(ChoiceKey):
    """A choice between `true` and `false`."""

    def read(self, answer: str) -> frozenset[str] | None:
        verdict = read_verdict(answer, self._question.options)
        return None if verdict is None else frozenset([str(verdict).lower()])


def read_choice(raw: str, options: Sequence[str], *, several: bool) -> frozenset[str] | None:
    """The letters chosen, in capitals, or None if `raw` is not plainly a choice."""
    text = _spaced(raw)
    letters = ascii_lowercase[: len(options) or _USUAL_LETTERS]
    named = {name: letter for letter, option in zip(letters, options, strict=False) if (name := _spaced(option))}
    # An option may itself be spelt with letters, as blood groups are; what the site stores comes first.
    if _is_stored(raw, len(letters), several=several):
        return frozenset(raw.strip()) or None
    if len(named) < len({_spaced(option, exact=True) for option in options[: len(letters)]} - {""}):
        return _read_by_case(raw, options, several=several)
    if text in named:
        return frozenset(named[text].upper())
    lead = _LEAD.match(text)
    chosen = _scan(text, letters, named) or (lead and _scan(text[lead.end() :], letters, named))
    return frozenset(chosen.upper()) if chosen else None


def read_verdict(raw: str, options: Sequence[str] = ()) -> bool | None:
    """True for 对, √ or T. A letter stands for its option, or by custom A for true and B for false."""
    text = _spaced(raw).strip("()[]【】 !")
    if text in _DIGITS:
        return _DIGITS[text]
    if text in ("a", "b"):
        return read_verdict(options["ab".index(text)]) if len(options) == 2 else text == "a"
    if (sign := verdict_sign(text)) is not None:
        return sign
    if (label := _LABEL.match(text)) and (label[1] in "ab" or verdict_sign(label[1]) is not None):
        text = text[label.end() :]
    if (sign := verdict_sign(text)) is not None:
        return sign
    verdict = find_verdict(text)
    if not verdict or text[verdict.end :].startswith(("还是", "或", "/")):
        return None
    second = find_verdict(text[verdict.end :])
    return None if second and second.holds != verdict.holds else verdict.holds


def _read_by_case(raw: str, options: Sequence[str], *, several: bool) -> frozenset[str] | None:
    """Among options that differ only in case or script, as AA, Aa and aa do, only the very same text names one."""
    stand_ins = [chr(_PRIVATE_USE + at) for at in range(len(options))]
    named = {
        name: each for option, each in zip(options, stand_ins, strict=True) if (name := _spaced(option, exact=True))
    }
    names = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    whole = re.compile(rf"(?<![A-Za-z\d])(?![A-Z][.:])(?:{names})(?![A-Za-z\d])")
    return read_choice(whole.sub(lambda name: named[name[0]], _spaced(raw, exact=True)), stand_ins, several=several)


def _is_stored(raw: str, count: int, *, several: bool) -> bool:
    """Whether `raw` is as the site stores a choice: capitals, in order."""
    text = raw.strip()
    return list(text) == sorted(set(text) & set(ascii_uppercase[:count])) and (several or len(text) == 1)


def _spaced(raw: str, *, exact: bool = False) -> str:
    return re.sub(r"[^\S\n]+", " ", fold(raw, exact=exact)).strip().rstrip("。.")


def _scan(text: str, letters: str, named: dict[str, str]) -> str:
    """The letters of a list of items, or nothing if any item cannot be read."""
    chosen, at = "", 0
    while at < len(text):
        if item := _item(text, at, letters, named):
            chosen, at = chosen + item[0], item[1]
        elif (gap := _GAP.match(text, at)) and gap.end() > at:
            at = gap.end()
        else:
            return ""
    return chosen


def _item(text: str, at: int, letters: str, named: dict[str, str]) -> tuple[str, int] | None:
    """The letters that the item at `at` stands for, and where it ends."""
    label = _LABEL.match(text, at)
    label = label if label and label[1] in letters else None
    if label and (name := _name_at(text, label.end(), named)):
        if named[name] == label[1]:
            return label[1], label.end() + len(name)
        # One option's letter with another's wording: the options may have been shuffled.
        if not name.isascii() and label[0].rstrip().endswith((".", ":")):
            return None
    elif label and label[0].rstrip()[-1] in ".、:)":
        # The option in other words, so long as they name no further choice.
        wording = _WORDING.match(text, label.end())
        if wording and not any(set(word) <= set(letters) for word in _WORD.findall(wording[0])):
            return label[1], wording.end()
    if (name := _name_at(text, at, named)) and not (len(name) == 1 and name in letters):
        return named[name], at + len(name)
    word = _WORD.match(text, at)
    if word and set(word[0]) <= set(letters) and len(set(word[0])) == len(word[0]):
        return word[0], word.end()
    return None


def _name_at(text: str, at: int, named: dict[str, str]) -> str:
    """The longest option whose wording stands whole at `at`."""

    def whole(name: str) -> bool:
        edge = text[at + len(name) - 1 : at + len(name) + 1]
        return not (len(edge) == 2 and edge.isascii() and edge.isalnum())

    return max((name for name in named if text.startswith(name, at) and whole(name)), key=len, default="")
