"""Give each item of a standard answer its weight, as its instructions say and the question's points allow."""

import re
from decimal import Decimal
from itertools import groupby

from termsim_engine import tuning
from termsim_engine.scoring import rules
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.instructions import INVITES_JUDGEMENT, WEIGHT, Instruction
from termsim_engine.scoring.outline import Item, at_commas, is_verdict
from termsim_engine.scoring.parsed_key import ParsedKey
from termsim_engine.scoring.sections import Section, itemized
from termsim_engine.scoring.weighting import Pool, reachable, share_the_rest

_ASKS_FOR_VALUE = re.compile(r"多少|(?<![需要供追请])求(?!解)|计算(?!机)|how (?:many|much)|calculate|compute\b", re.I)
_ASKS_FOR_WORKING = re.compile("理由|原因|过程|步骤|说明|解释|公式|为什么|证明|why|explain|show", re.I)
_SEVERAL = re.compile(r"分别|各|(?:求|计算)[^，。？]*[和及与、](?![是为？。])|\band\b")
# It describes a good answer and gives none.
CRAFT = re.compile(
    r"(?:能?(?:结合|联系)(?:实际|材料|自身|生活|文本|实例)[^，。：]{0,10}|[^，。：]{0,6}(?:自己|个人)的(?:看法|观点|理解|体会)"
    r"|(?:观点|语言|表[达述]|条理|逻辑|论[述证据]|举例|卷面|书写|层次)\w{0,2}(?:明确|流畅|通顺|清晰|清楚|充分|恰当|整洁|严密)|[，、])+"
)


def asks_only_for_value(prompt: str) -> bool:
    """Whether the question wants one value and no working."""
    asks = list(_ASKS_FOR_VALUE.finditer(prompt))
    return len(asks) == 1 and not _ASKS_FOR_WORKING.search(prompt) and not _SEVERAL.search(prompt)


class Allotter:
    """After `weigh`, `scale` is what the written weights were multiplied by, and it is `unsure` if it had to guess.

    `for_a_person` is an item that it added, for what they left over.
    """

    def __init__(self, key: ParsedKey) -> None:
        self._key = key
        self._pools: dict[Section | str, Pool] = {}
        self._whole = Pool()
        self.cap: Decimal | None = None
        self.unsure = False
        self.scale = Decimal(1)
        self.for_a_person: Item | None = None

    def weigh(self) -> list[Pool]:
        """Give every item its weight, and return the pools in which they were weighed."""
        self._allot()
        self._itemize()
        items, whole, verdict = self._key.items, self._whole, self._key.verdict
        pools: list[Pool] = []
        pooled: set[Item] = set()
        for place, pool in self._pools.items():
            pool.items = [item for item in self._key.items_in(place) if item not in pooled]
            pool.each = pool.each or (whole.each if pool.best or not pool.total else None)
            pool.settle(self._key.step)
            pooled.update(pool.items)
            pools += [pool] * bool(pool.items)
        if not any(pool.best for pool in pools):
            whole.best = whole.best or rules.number_asked_for(self._key.prompt)
        if verdict and verdict.weight is None and whole.each and not whole.best:
            verdict.weight = tidy(whole.each)
        whole.items = [item for item in items if item not in pooled and item is not verdict]
        others = [item for item in items if item in pooled or item is verdict]
        if (whole.each or whole.best) and all(item.weight is not None for item in others):
            whole.total = max(self._key.max_score - reachable(others, pools), Decimal(0))
        if whole.each or (whole.best and whole.best < len(whole.items)):
            whole.settle(self._key.step)
            whole.total = None
            pools.append(whole)
        self._set_sizes([item for item in items if item.weight is None], pools)
        share_the_rest(items, pools, self._key.max_score, self._key.step)
        self._make_up(self._key.max_score - reachable(items, pools), pools)
        return pools

    def _allot(self) -> None:
        self._pools = {section: Pool(total=section.total) for section in self._key.sections if section.total}
        for _, run in groupby(self._key.allotments, key=lambda each: each[0].at):
            together = list(run)
            place = self._place_of(together)
            for instruction, rule in together:
                if rule.scope:
                    # A two-character noun, as in 措施每项1分, may name the unlabelled part that it follows.
                    is_beside = (
                        (rule.each or rule.best) and place is not self._key.sections[-1] and len(rule.scope) == 2
                    )
                    named = self._key.section_named(rule.scope) or self._key.role_named(rule.scope)
                    place = named or (place if is_beside else None)
                    if not place:
                        continue
                is_local = place and rule.total != self._key.max_score
                pool = self._pools.setdefault(place, Pool()) if place and is_local else self._whole
                if self._add(rule, pool):
                    self._key.applied.add(instruction)

    def _add(self, rule: rules.Allotment, pool: Pool) -> bool:
        if 0 in (rule.each, rule.total) or (rule.each and pool.each and rule.each != pool.each):
            return False
        pool.each, pool.best = pool.each or rule.each, rule.best or pool.best
        if pool is not self._whole:
            pool.total = rule.total or pool.total
        elif rule.total and rule.best:
            pool.each = pool.each or (rule.total / rule.best if rule.total != self._key.max_score else None)
        elif rule.total and rule.is_cap and rule.total < self._key.max_score:
            # After the points that it would cut short, it may be meant for some case that was not understood.
            self.cap, self.unsure = rule.total, True
        return True

    def _place_of(self, together: list[tuple[Instruction, rules.Allotment]]) -> Section | str | None:
        """The section that instructions in one place speak of, or None for the whole answer."""
        at, section = together[0][0].at, self._key.section_at(together[0][0].at)
        if len(self._key.sections) < 2 or not section:
            return None
        if section is not self._key.sections[-1] or any(map(str.isalnum, WEIGHT.sub("", self._key.content[at:]))):
            return section
        count = sum(len(itemized(item, self._key.given)) for item in section.items[:1]) + len(section.items) - 1
        best = next((rule.best for _, rule in together if rule.best), None)
        has_total = any(rule.total and rule.total < self._key.max_score and not rule.is_cap for _, rule in together)
        if count < 2 or (best and count <= best):
            return None
        like_others = any(pool.each or pool.best for pool in self._pools.values())
        is_apart = section.label or WEIGHT.search(section.text) or (best or 0) >= len(self._key.sections)
        return section if has_total or like_others or together[0][0].attached or (best and is_apart) else None

    def _itemize(self) -> None:
        """Cut finer where the instructions count more items than there are."""
        for place, pool in self._pools.items():
            if isinstance(place, Section) and len(place.items) == 1 and (pool.each or pool.best):
                pool.total = pool.total or place.items[0].weight
                place.items = itemized(place.items[0], self._key.given)
        key, items, best = self._key, self._key.items, self._whole.best
        each = self._whole.each or self._pools.get("reasons", Pool()).each
        if any(isinstance(place, Section) for place in self._pools) or any(item.weight for item in items):
            return
        verdict = self._pools.get("verdict", Pool()).total
        wanted = best or (each and ((key.max_score - verdict) / each + 1 if verdict else key.max_score / each))
        if not wanted or len(items) >= wanted:
            return
        finer = {one: [part for item in one.items for part in itemized(item, key.given)] for one in key.sections}
        commas = {one: [part for item in one.items for part in at_commas(item)] for one in key.sections}
        if sum(map(len, finer.values())) < wanted:
            finer = commas if sum(map(len, commas.values())) == wanted else {}
        for section, parts in finer.items():
            section.items = parts

    def _set_sizes(self, items: list[Item], pools: list[Pool]) -> None:
        """Items share by size, except a verdict, and the result where a question asks for nothing but a value."""
        if len(items) < 2:
            return
        if is_verdict(items[0].text) and not is_verdict(items[1].text):
            chief, share = items[0], tuning.VERDICT_SHARE
        elif asks_only_for_value(self._key.prompt) and re.search(r"\d", items[-1].text):
            chief, share = items[-1], tuning.RESULT_SHARE
        else:
            return
        spare = {item for pool in pools if pool.best for item in pool.items[pool.best :]}
        chief.size = sum(item.size for item in items if item is not chief and item not in spare) * share / (1 - share)

    def _make_up(self, short: Decimal, pools: list[Pool]) -> None:
        """What the written weights leave over is for a person if an instruction says so; else they are scaled."""
        if short <= 0 or self.cap:
            return
        self.unsure = True
        notes = (each for each in self._key.instructions if each not in self._key.applied)
        if note := next((each for each in notes if _describes_a_part(each.text, short)), None):
            self.for_a_person = Item(note.text, tidy(short))
            self._key.sections.append(Section([self.for_a_person], len(self._key.content), len(self._key.content)))
            self._key.applied.add(note)
            return
        self.scale = self._key.max_score / (self._key.max_score - short or self._key.max_score)
        for item in self._key.items:
            item.size, item.weight = float(item.weight or 0) or item.size, None
        for pool in pools:
            pool.total = None
        share_the_rest(self._key.items, pools, self._key.max_score, self._key.step)


def _describes_a_part(note: str, weight: Decimal) -> bool:
    """Whether a note asks for something that a person judges, and does not just allow other answers."""
    if CRAFT.match(note) and f"{tidy(weight)}分" in note:
        return True
    return bool(INVITES_JUDGEMENT.search(note)) and not re.search("其[他它余]|不唯一|other", note)
