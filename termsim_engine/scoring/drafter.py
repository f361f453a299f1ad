"""One standard answer's scoring points, with its instructions applied where they can be and kept as notes where not."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

from termsim_engine.scoring import rules
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.instructions import INVITES_JUDGEMENT, WEIGHT, Instruction, amount, may_instruct, separate
from termsim_engine.scoring.outline import Item, PromptVocabulary, at_commas, is_verdict
from termsim_engine.scoring.rubric import Limit, ScoringPoint, StandardAnswer, WeakerWording
from termsim_engine.scoring.sections import Section, itemized, pieces, sections_of
from termsim_engine.scoring.weighting import Pool, reachable, share_out, share_the_rest
from termsim_engine.text.verdict import bare_verdict

_VERDICT_SHARE = 0.4
_RESULT_SHARE = 0.7
# Each instruction is tried against every item, so this keeps the cost linear. Later ones are kept as notes.
_MOST_INSTRUCTIONS_APPLIED = 40
_MOST_POINTS_BY_CUTTING = 30
_ASKS_FOR_VALUE = re.compile(r"多少|(?<![需要供追请])求(?!解)|计算(?!机)|how (?:many|much)|calculate|compute\b", re.I)
_ASKS_FOR_WORKING = re.compile("理由|原因|过程|步骤|说明|解释|公式|为什么|证明|why|explain|show", re.I)
_SEVERAL = re.compile(r"分别|各|(?:求|计算)[^，。？]*[和及与、](?![是为？。])|\band\b")
_VERDICT = re.compile("(?:判断|观点|结论|表态)(?:正确|正误|对错)?")
_REASONS = re.compile("(?:说明|阐述)?(?:理由|分析|说理|解释|原因|论证)")
_ORDINAL = re.compile(r"第?[(（]?([一二三四五六七八九十\d①-⑩])[)）]?小?[点问题条项]?")
_WHOLE_QUESTION = re.compile("[本全该此整]题")
# It describes a good answer and gives none.
_CRAFT = re.compile(
    r"(?:能?(?:结合|联系)(?:实际|材料|自身|生活|文本|实例)[^，。：]{0,10}|[^，。：]{0,6}(?:自己|个人)的(?:看法|观点|理解|体会)"
    r"|(?:观点|语言|表[达述]|条理|逻辑|论[述证据]|举例|卷面|书写|层次)\w{0,2}(?:明确|流畅|通顺|清晰|清楚|充分|恰当|整洁|严密)|[，、])+"
)


@dataclass(frozen=True)
class Draft:
    """`content` is the text without instructions or weights. It is `unsure` if part of its reading is a guess."""

    standard: StandardAnswer
    content: str
    cap: Decimal | None = None
    unsure: bool = False


def asks_only_for_value(prompt: str) -> bool:
    """Whether the question wants one value and no working."""
    asks = list(_ASKS_FOR_VALUE.finditer(prompt))
    return len(asks) == 1 and not _ASKS_FOR_WORKING.search(prompt) and not _SEVERAL.search(prompt)


class Drafter:
    """For one text, once."""

    def __init__(self, prompt: str, text: str, max_score: Decimal, step: Decimal) -> None:
        self._prompt, self._text, self._max_score, self._step = prompt, text, max_score, step
        self._given = PromptVocabulary(prompt)
        separated = separate(text, prompt, max_score)
        self._instructions = [
            each._replace(attached=each.attached or bool(WEIGHT.match(separated.content, each.at)))
            for each in separated.instructions
        ]
        tried = self._instructions[:_MOST_INSTRUCTIONS_APPLIED]
        self._readings = {each: rules.read_rules(each.text, max_score) for each in tried}
        self._allotments = [
            (each, rule) for each in tried for rule in self._readings[each] if isinstance(rule, rules.Allotment)
        ]
        # A weight that is the question's own belongs to no item. Spaces keep the instructions' offsets.
        self._content = WEIGHT.sub(lambda at: " " * len(at[0]) if amount(at) == max_score else at[0], separated.content)
        breaks = (each.at for each, rule in self._allotments if not each.attached and (rule.each or rule.best))
        self._sections = sections_of(self._content, self._given, breaks)
        self._pools: dict[Section | str, Pool] = {}
        self._whole = Pool()
        self._applied: set[Instruction] = set()
        self._options: dict[Item, ScoringPoint] = {}
        self._caps_if_missed: list[tuple[list[Item], Decimal]] = []
        self._cap: Decimal | None = None
        self._unsure = False
        self._scale = Decimal(1)

    def draft(self) -> Draft:
        open_ended = any(INVITES_JUDGEMENT.search(each.text) for each in self._instructions)
        if not self._items:
            judged = ScoringPoint(text=self._text, weight=tidy(self._max_score), person_only=True)
            return Draft(StandardAnswer(text=self._text, points=(judged,) if self._instructions else ()), "")
        self._allot()
        pools = self._weigh()
        for each, readings in self._readings.items():
            if each not in self._applied and any(self._apply(self._scaled(rule), each) for rule in readings):
                self._applied.add(each)
        standard = replace(self._standard(pools), open_ended=open_ended)
        sounds_off = any(may_instruct(point.text, self._prompt) for point in standard.points if not point.person_only)
        return Draft(standard, WEIGHT.sub("", self._content), self._cap, self._unsure or sounds_off)

    @property
    def _items(self) -> list[Item]:
        return [item for section in self._sections for item in section.items]

    @property
    def _verdict(self) -> Item | None:
        """The first item, if it is the only verdict and reasons follow."""
        items = self._items
        return items[0] if len(items) > 1 and [item for item in items if is_verdict(item.text)] == items[:1] else None

    def _allot(self) -> None:
        self._pools = {section: Pool(total=section.total) for section in self._sections if section.total}
        for _, run in groupby(self._allotments, key=lambda each: each[0].at):
            together = list(run)
            place = self._place_of(together)
            for instruction, rule in together:
                if rule.scope:
                    # A two-character noun, as in 措施每项1分, may name the unlabelled part that it follows.
                    is_beside = (rule.each or rule.best) and place is not self._sections[-1] and len(rule.scope) == 2
                    named = self._section_named(rule.scope) or self._role_named(rule.scope)
                    place = named or (place if is_beside else None)
                    if not place:
                        continue
                is_local = place and rule.total != self._max_score
                pool = self._pools.setdefault(place, Pool()) if place and is_local else self._whole
                if self._add(rule, pool):
                    self._applied.add(instruction)

    def _add(self, rule: rules.Allotment, pool: Pool) -> bool:
        if 0 in (rule.each, rule.total) or (rule.each and pool.each and rule.each != pool.each):
            return False
        pool.each, pool.best = pool.each or rule.each, rule.best or pool.best
        if pool is not self._whole:
            pool.total = rule.total or pool.total
        elif rule.total and rule.best:
            pool.each = pool.each or (rule.total / rule.best if rule.total != self._max_score else None)
        elif rule.total and rule.is_cap and rule.total < self._max_score:
            # After the points that it would cut short, it may be meant for some case that was not understood.
            self._cap, self._unsure = rule.total, True
        return True

    def _place_of(self, together: list[tuple[Instruction, rules.Allotment]]) -> Section | str | None:
        """The section that instructions in one place speak of, or None for the whole answer."""
        at, section = together[0][0].at, self._section_at(together[0][0].at)
        if len(self._sections) < 2 or not section:
            return None
        if section is not self._sections[-1] or any(map(str.isalnum, WEIGHT.sub("", self._content[at:]))):
            return section
        count = sum(len(itemized(item, self._given)) for item in section.items[:1]) + len(section.items) - 1
        best = next((rule.best for _, rule in together if rule.best), None)
        has_total = any(rule.total and rule.total < self._max_score and not rule.is_cap for _, rule in together)
        if count < 2 or (best and count <= best):
            return None
        like_others = any(pool.each or pool.best for pool in self._pools.values())
        is_apart = section.label or WEIGHT.search(section.text) or (best or 0) >= len(self._sections)
        return section if has_total or like_others or together[0][0].attached or (best and is_apart) else None

    def _section_at(self, at: int) -> Section | None:
        before = bisect_left(self._sections, at, key=lambda section: section.start)
        return self._sections[before - 1] if before else None

    def _section_named(self, name: str) -> Section | None:
        if ordinal := _ordinal(name):
            named = [section for section in self._sections if section.number == ordinal]
        else:
            named = [each for each in self._sections if each.label and (name in each.label or each.label == name[-2:])]
        return named[0] if len(named) == 1 else None

    def _role_named(self, name: str) -> str | None:
        role = "verdict" if _VERDICT.fullmatch(name) else "reasons" if _REASONS.fullmatch(name) else None
        return role if self._verdict else None

    def _items_in(self, place: Section | str) -> list[Item]:
        if isinstance(place, Section):
            return place.items
        return self._items[:1] if place == "verdict" else self._items[1:]

    def _items_named(self, name: str) -> list[Item]:
        if place := self._section_named(name) or self._role_named(name):
            return self._items_in(place)
        if ordinal := _ordinal(name):
            return self._items[ordinal - 1 : ordinal]
        return [item for item in self._items if name.strip('“”"「」') in item.text]

    def _weigh(self) -> list[Pool]:
        """Give every item its weight, and return the pools in which they were weighed."""
        self._itemize()
        items, whole, verdict = self._items, self._whole, self._verdict
        pools: list[Pool] = []
        pooled: set[Item] = set()
        for place, pool in self._pools.items():
            pool.items = [item for item in self._items_in(place) if item not in pooled]
            pool.each = pool.each or (whole.each if pool.best or not pool.total else None)
            pool.settle(self._step)
            pooled.update(pool.items)
            pools += [pool] * bool(pool.items)
        if not any(pool.best for pool in pools):
            whole.best = whole.best or rules.number_asked_for(self._prompt)
        if verdict and verdict.weight is None and whole.each and not whole.best:
            verdict.weight = tidy(whole.each)
        whole.items = [item for item in items if item not in pooled and item is not verdict]
        others = [item for item in items if item in pooled or item is verdict]
        if (whole.each or whole.best) and all(item.weight is not None for item in others):
            whole.total = max(self._max_score - reachable(others, pools), Decimal(0))
        if whole.each or (whole.best and whole.best < len(whole.items)):
            whole.settle(self._step)
            whole.total = None
            pools.append(whole)
        self._set_sizes([item for item in items if item.weight is None], pools)
        share_the_rest(items, pools, self._max_score, self._step)
        self._make_up(self._max_score - reachable(items, pools), pools)
        return pools

    def _itemize(self) -> None:
        """Cut finer where the instructions count more items than there are."""
        for place, pool in self._pools.items():
            if isinstance(place, Section) and len(place.items) == 1 and (pool.each or pool.best):
                pool.total = pool.total or place.items[0].weight
                place.items = itemized(place.items[0], self._given)
        items, best = self._items, self._whole.best
        each = self._whole.each or self._pools.get("reasons", Pool()).each
        if any(isinstance(place, Section) for place in self._pools) or any(item.weight for item in items):
            return
        verdict = self._pools.get("verdict", Pool()).total
        wanted = best or (each and ((self._max_score - verdict) / each + 1 if verdict else self._max_score / each))
        if not wanted or len(items) >= wanted:
            return
        finer = {one: [part for item in one.items for part in itemized(item, self._given)] for one in self._sections}
        commas = {one: [part for item in one.items for part in at_commas(item)] for one in self._sections}
        if sum(map(len, finer.values())) < wanted:
            finer = commas if sum(map(len, commas.values())) == wanted else {}
        for section, parts in finer.items():
            section.items = parts

    def _set_sizes(self, items: list[Item], pools: list[Pool]) -> None:
        """Items share by size, except a verdict, and the result where a question asks for nothing but a value."""
        if len(items) < 2:
            return
        if is_verdict(items[0].text) and not is_verdict(items[1].text):
            chief, share = items[0], _VERDICT_SHARE
        elif asks_only_for_value(self._prompt) and re.search(r"\d", items[-1].text):
            chief, share = items[-1], _RESULT_SHARE
        else:
            return
        spare = {item for pool in pools if pool.best for item in pool.items[pool.best :]}
        chief.size = sum(item.size for item in items if item is not chief and item not in spare) * share / (1 - share)

    def _make_up(self, short: Decimal, pools: list[Pool]) -> None:
        """What the written weights leave over is for a person if an instruction says so; else they are scaled."""
        if short <= 0 or self._cap:
            return
        self._unsure = True
        notes = (each for each in self._instructions if each not in self._applied)
        if note := next((each for each in notes if _describes_a_part(each.text, short)), None):
            item = Item(note.text, tidy(short))
            self._sections.append(Section([item], len(self._content), len(self._content)))
            self._options[item] = ScoringPoint(text=item.text, weight=short, person_only=True)
            self._applied.add(note)
            return
        self._scale = self._max_score / (self._max_score - short or self._max_score)
        for item in self._items:
            item.size, item.weight = float(item.weight or 0) or item.size, None
        for pool in pools:
            pool.total = None
        share_the_rest(self._items, pools, self._max_score, self._step)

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
                headed = {item: re.match(r"(\w{2,10})[,，:：]", item.text) for item in self._items}
                if not all(head and rule.earns < (item.weight or 0) for item, head in headed.items()):
                    return False
                for item, head in headed.items():
                    self._extend(item, weaker=(WeakerWording(text=head[1] if head else "", earns=rule.earns),))
                return True
            case rules.ConditionalCap():
                named = set(self._items_named(rule.scope))
                needed = [item for item in self._items if (item in named) != rule.only]
                if not named or not 0 < len(needed) < len(self._items) or rule.cap >= self._max_score:
                    return False
                self._caps_if_missed.append((needed, rule.cap))
                return True
        return isinstance(rule, rules.Lenience)

    def _conclusion(self) -> Item | None:
        items = self._items
        if sum(section.number > 0 for section in self._sections) > 1 and not self._verdict:
            return None
        concluding = (item for item in items if re.match("结论|所以|因此|综上|故", item.text))
        return self._verdict or next(concluding, items[0])

    def _make_decisive(self, item: Item | None) -> bool:
        if item:
            self._options[item] = replace(self._point(item), decisive=True)
        return item is not None

    def _apply_named(self, rule: rules.NamedAnswer, instruction: Instruction) -> bool:
        if rule.earns == 0 and self._verdict and bare_verdict(rule.wordings[0]) is not None:
            return self._make_decisive(self._verdict)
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
        if rule.earns or rule.incomplete or any(wording in self._content for wording in rule.wordings):
            weaker = tuple(WeakerWording(text=wording, earns=rule.earns) for wording in rule.wordings)
            return self._extend(item, weaker=weaker)
        return self._extend(item, forfeiting=rule.wordings)

    def _item_meant(self, rule: rules.NamedAnswer, instruction: Instruction) -> Item | None:
        """The item that is named, or that the instruction stands beside, or that is most like the wording."""
        if len(named := self._items_named(rule.scope) if _ordinal(rule.scope) else self._items) == 1:
            return named[0]
        if instruction.attached or any(map(str.isalnum, self._content[instruction.at :])):
            before = WEIGHT.sub("", self._content[max(instruction.at - 40, 0) : instruction.at]).rstrip("。；;，, ")
            section = self._section_at(instruction.at)
            beside = [item for item in (section.items if section else ()) if before.endswith(item.text[-6:])]
            if beside:
                return beside[0]
        pairs = {text[at : at + 2] for text in rule.wordings for at in range(len(text) - 1)}
        pairs = {pair for pair in pairs if pair not in self._prompt} or pairs
        overlaps = [sum(pair in item.text for pair in pairs) for item in named]
        most = max(overlaps, default=0)
        # Taking a point away needs a wording that is plainly a wrong version of that one point.
        is_sure = rule.earns or rule.incomplete or (overlaps.count(most) == 1 and 2 * most >= len(pairs))
        return named[overlaps.index(most)] if most and is_sure else None

    def _point(self, item: Item) -> ScoringPoint:
        for_a_person = bool(_CRAFT.fullmatch(item.text[:60]) or INVITES_JUDGEMENT.search(item.text))
        plain = ScoringPoint(text=item.text, weight=item.weight or Decimal(0), person_only=for_a_person)
        return self._options.get(item, plain)

    def _extend(
        self,
        item: Item,
        *,
        accepted: tuple[str, ...] = (),
        forfeiting: tuple[str, ...] = (),
        weaker: tuple[WeakerWording, ...] = (),
    ) -> bool:
        point = self._point(item)
        self._options[item] = replace(
            point,
            accepted=point.accepted + accepted,
            forfeiting=point.forfeiting + forfeiting,
            weaker=point.weaker + weaker,
        )
        return True

    def _standard(self, pools: list[Pool]) -> StandardAnswer:
        items = [item for item in self._items if item.weight]
        counted = {item for pool in pools if pool.best for item in pool.items}
        points: list[ScoringPoint] = []
        places: dict[Item, range] = {}
        room = 0 if asks_only_for_value(self._prompt) else _MOST_POINTS_BY_CUTTING - len(items)
        for item in items:
            own = [self._point(item)]
            if room > 0 and item not in counted and item not in self._options and not own[0].person_only:
                own = self._cut(own[0], room + 1, {point.text for point in points})
            room -= len(own) - 1
            places[item] = range(len(points), len(points) + len(own))
            points += own

        def indices(of: list[Item]) -> tuple[int, ...]:
            return tuple(index for item in of for index in places.get(item, ()))

        best_n = next((pool.best for pool in pools if len(indices(pool.items)) == len(points)), None)
        limits = [Limit(points=indices(pool.items), best_n=pool.best, cap=pool.cap) for pool in pools if not best_n]
        limits = [limit for limit in limits if limit.best_n or limit.cap]
        limits += [Limit(points=indices(needed), cap_if_missed=cap) for needed, cap in self._caps_if_missed]
        return StandardAnswer(
            text=self._text,
            points=tuple(points),
            best_n=best_n,
            limits=tuple(limit for limit in limits if limit.points),
            notes=tuple(dict.fromkeys(each.text for each in self._instructions if each not in self._applied)),
        )

    def _cut(self, point: ScoringPoint, most: int, taken: set[str]) -> list[ScoringPoint]:
        texts = pieces(point.text, self._given)
        count = min(len(texts), most, int(point.weight / self._step))
        if count < 2 or point.weight % self._step or len(set(texts) - taken) < len(texts):
            return [point]
        runs = (texts[len(texts) * at // count : len(texts) * (at + 1) // count] for at in range(count))
        parts = [Item("；".join(run), size=len(run)) for run in runs]
        share_out(parts, point.weight, self._step)
        return [self._point(part) for part in parts]


def _describes_a_part(note: str, weight: Decimal) -> bool:
    """Whether a note asks for something that a person judges, and does not just allow other answers."""
    if _CRAFT.match(note) and f"{tidy(weight)}分" in note:
        return True
    return bool(INVITES_JUDGEMENT.search(note)) and not re.search("其[他它余]|不唯一|other", note)


def _ordinal(name: str) -> int:
    found = _ORDINAL.fullmatch(name)
    return int(unicodedata.numeric(found[1])) if found else 0
