"""A standard answer's text taken apart into items and instructions, and the items that an instruction names."""

import re
import unicodedata
from bisect import bisect_left
from decimal import Decimal

from termsim_engine.scoring import rules
from termsim_engine.scoring.instructions import WEIGHT, Instruction, amount, separate
from termsim_engine.scoring.outline import Item, PromptVocabulary, is_verdict
from termsim_engine.scoring.sections import Section, sections_of

# Each instruction is tried against every item, so this keeps the cost linear. Later ones are kept as notes.
_MOST_INSTRUCTIONS_APPLIED = 40
_VERDICT = re.compile("(?:判断|观点|结论|表态)(?:正确|正误|对错)?")
_REASONS = re.compile("(?:说明|阐述)?(?:理由|分析|说理|解释|原因|论证)")
_ORDINAL = re.compile(r"第?[(（]?([一二三四五六七八九十\d①-⑩])[)）]?小?[点问题条项]?")


class ParsedKey:
    """Drafting weighs and recuts its items in place, and adds each instruction that it uses to `applied`."""

    def __init__(self, prompt: str, text: str, max_score: Decimal, step: Decimal) -> None:
        self.prompt, self.text, self.max_score, self.step = prompt, text, max_score, step
        self.given = PromptVocabulary(prompt)
        separated = separate(text, prompt, max_score)
        self.instructions = [
            each._replace(attached=each.attached or bool(WEIGHT.match(separated.content, each.at)))
            for each in separated.instructions
        ]
        tried = self.instructions[:_MOST_INSTRUCTIONS_APPLIED]
        self.readings = {each: rules.read_rules(each.text, max_score) for each in tried}
        self.allotments = [
            (each, rule) for each in tried for rule in self.readings[each] if isinstance(rule, rules.Allotment)
        ]
        # A weight that is the question's own belongs to no item. Spaces keep the instructions' offsets.
        self.content = WEIGHT.sub(lambda at: " " * len(at[0]) if amount(at) == max_score else at[0], separated.content)
        breaks = (each.at for each, rule in self.allotments if not each.attached and (rule.each or rule.best))
        self.sections = sections_of(self.content, self.given, breaks)
        self.applied: set[Instruction] = set()

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    @property
    def verdict(self) -> Item | None:
        """The first item, if it is the only verdict and reasons follow."""
        items = self.items
        return items[0] if len(items) > 1 and [item for item in items if is_verdict(item.text)] == items[:1] else None

    def section_at(self, at: int) -> Section | None:
        before = bisect_left(self.sections, at, key=lambda section: section.start)
        return self.sections[before - 1] if before else None

    def section_named(self, name: str) -> Section | None:
        if ordinal := ordinal_of(name):
            named = [section for section in self.sections if section.number == ordinal]
        else:
            named = [each for each in self.sections if each.label and (name in each.label or each.label == name[-2:])]
        return named[0] if len(named) == 1 else None

    def role_named(self, name: str) -> str | None:
        role = "verdict" if _VERDICT.fullmatch(name) else "reasons" if _REASONS.fullmatch(name) else None
        return role if self.verdict else None

    def items_in(self, place: Section | str) -> list[Item]:
        if isinstance(place, Section):
            return place.items
        return self.items[:1] if place == "verdict" else self.items[1:]

    def items_named(self, name: str) -> list[Item]:
        if place := self.section_named(name) or self.role_named(name):
            return self.items_in(place)
        if ordinal := ordinal_of(name):
            return self.items[ordinal - 1 : ordinal]
        return [item for item in self.items if name.strip('“”"「」') in item.text]


def ordinal_of(name: str) -> int:
    found = _ORDINAL.fullmatch(name)
    return int(unicodedata.numeric(found[1])) if found else 0
