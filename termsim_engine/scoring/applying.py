"""Apply a standard answer's instructions about wordings, conclusions and conditional caps to its weighed items."""

import re
from dataclasses import replace
from decimal import Decimal

from termsim_engine.scoring import rules
from termsim_engine.scoring.allotting import CRAFT
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.instructions import INVITES_JUDGEMENT, WEIGHT, Instruction
from termsim_engine.scoring.outline import Item
from termsim_engine.scoring.parsed_key import ParsedKey, ordinal_of
from termsim_engine.scoring.rubric import ScoringPoint, WeakerWording
from termsim_engine.text.verdict import bare_verdict

_WHOLE_QUESTION = re.compile("[本全该此整]题")


class RuleApplier:
    """`points` holds the items that are more than a text and a weight. The weights were multiplied by `scale`."""

    def __init__(self, key: ParsedKey, scale: Decimal) -> None:
        self._key, self._scale = key, scale
        self.points: dict[Item, ScoringPoint] = {}
        self.caps_if_missed: list[tuple[list[Item], Decimal]] = []

    def apply_all(self) -> None:
        for each, readings in self._key.readings.items():
            if each not in self._key.applied and any(self._apply(self._scaled(rule), each) for rule in readings):
                self._key.applied.add(each)

    def _scaled(self, rule: rules.Rule) -> rules.Rule:
        """In proportion to the weights, if those were scaled."""
        if isinstance(rule, rules.ConditionalCap):
            return replace(rule, cap=tidy(rule.cap * self._scale))
        if isinstance(rule, rules.NamedAnswer | rules.HeadingsOnly) and rule.earns:
            return replace(rule, earns=tidy(rule.earns * self._scale))
        return rule

    def _apply(self, rule: rules.Rule, instruction: Instruction) -> bool:
        match rule:
            case rules.WrongConclusion():
                return self._make_decisive(self._conclusion())
            case rules.NamedAnswer():
                return self._apply_named(rule, instruction)
            case rules.HeadingsOnly():
                headed = {item: re.match(r"(\w{2,10})[,，:：]", item.text) for item in self._key.items}
                if not all(head and rule.earns < (item.weight or 0) for item, head in headed.items()):
                    return False
                for item, head in headed.items():
                    self._extend(item, weaker=(WeakerWording(text=head[1] if head else "", earns=rule.earns),))
                return True
            case rules.ConditionalCap():
                named = set(self._key.items_named(rule.scope))
                needed = [item for item in self._key.items if (item in named) != rule.only]
                if not named or not 0 < len(needed) < len(self._key.items) or rule.cap >= self._key.max_score:
                    return False
                self.caps_if_missed.append((needed, rule.cap))
                return True
        return isinstance(rule, rules.Lenience)

    def _conclusion(self) -> Item | None:
        items = self._key.items
        if sum(section.number > 0 for section in self._key.sections) > 1 and not self._key.verdict:
            return None
        concluding = (item for item in items if re.match("结论|所以|因此|综上|故", item.text))
        return self._key.verdict or next(concluding, items[0])

    def _make_decisive(self, item: Item | None) -> bool:
        if item:
            self.points[item] = replace(self.point_for(item), decisive=True)
        return item is not None

    def _apply_named(self, rule: rules.NamedAnswer, instruction: Instruction) -> bool:
        if rule.earns == 0 and self._key.verdict and bare_verdict(rule.wordings[0]) is not None:
            return self._make_decisive(self._key.verdict)
        item = self._item_meant(rule, instruction)
        if not item:
            return False
        if rule.earns is None:
            # A word that may stand for one word of a long point does not earn all of it.
            fits = all(2 * len(wording) >= len(item.text) for wording in rule.wordings)
            return fits and self._extend(item, accepted=rule.wordings)
        if rule.earns >= (item.weight or 0):
            return False
        if rule.earns == 0 and _WHOLE_QUESTION.fullmatch(rule.scope) and not rule.incomplete:
            return self._make_decisive(item)
        if rule.earns or rule.incomplete or any(wording in self._key.content for wording in rule.wordings):
            weaker = tuple(WeakerWording(text=wording, earns=rule.earns) for wording in rule.wordings)
            return self._extend(item, weaker=weaker)
        return self._extend(item, forfeiting=rule.wordings)

    def _item_meant(self, rule: rules.NamedAnswer, instruction: Instruction) -> Item | None:
        """The item that is named, or that the instruction stands beside, or that is most like the wording."""
        if len(named := self._key.items_named(rule.scope) if ordinal_of(rule.scope) else self._key.items) == 1:
            return named[0]
        if instruction.attached or any(map(str.isalnum, self._key.content[instruction.at :])):
            before = WEIGHT.sub("", self._key.content[max(instruction.at - 40, 0) : instruction.at]).rstrip("。；;，, ")
            section = self._key.section_at(instruction.at)
            beside = [item for item in (section.items if section else ()) if before.endswith(item.text[-6:])]
            if beside:
                return beside[0]
        pairs = {text[at : at + 2] for text in rule.wordings for at in range(len(text) - 1)}
        pairs = {pair for pair in pairs if pair not in self._key.prompt} or pairs
        overlaps = [sum(pair in item.text for pair in pairs) for item in named]
        most = max(overlaps, default=0)
        # Taking a point away needs a wording that is plainly a wrong version of that one point.
        is_sure = rule.earns or rule.incomplete or (overlaps.count(most) == 1 and 2 * most >= len(pairs))
        return named[overlaps.index(most)] if most and is_sure else None

    def point_for(self, item: Item) -> ScoringPoint:
        for_a_person = bool(CRAFT.fullmatch(item.text[:60]) or INVITES_JUDGEMENT.search(item.text))
        plain = ScoringPoint(text=item.text, weight=item.weight or Decimal(0), person_only=for_a_person)
        return self.points.get(item, plain)

    def _extend(
        self,
        item: Item,
        *,
        accepted: tuple[str, ...] = (),
        forfeiting: tuple[str, ...] = (),
        weaker: tuple[WeakerWording, ...] = (),
    ) -> bool:
        point = self.point_for(item)
        self.points[item] = replace(
            point,
            accepted=point.accepted + accepted,
            forfeiting=point.forfeiting + forfeiting,
            weaker=point.weaker + weaker,
        )
        return True
