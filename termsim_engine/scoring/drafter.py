"""One standard answer's scoring points, with its instructions applied where they can be and kept as notes where not."""

from dataclasses import dataclass, replace
from decimal import Decimal

from termsim_engine.scoring.allotting import Allotter, asks_only_for_value
from termsim_engine.scoring.amounts import tidy
from termsim_engine.scoring.applying import RuleApplier
from termsim_engine.scoring.instructions import INVITES_JUDGEMENT, WEIGHT, may_instruct
from termsim_engine.scoring.outline import Item
from termsim_engine.scoring.parsed_key import ParsedKey
from termsim_engine.scoring.rubric import Limit, ScoringPoint, StandardAnswer
from termsim_engine.scoring.sections import pieces
from termsim_engine.scoring.weighting import Pool, share_out

_MOST_POINTS_BY_CUTTING = 30


@dataclass(frozen=True)
class Draft:
    """`content` is the text without instructions or weights. It is `unsure` if part of its reading is a guess."""

    standard: StandardAnswer
    content: str
    cap: Decimal | None = None
    unsure: bool = False


def draft_standard(prompt: str, text: str, max_score: Decimal, step: Decimal) -> Draft:
    key = ParsedKey(prompt, text, max_score, step)
    if not key.items:
        judged = ScoringPoint(text=text, weight=tidy(max_score), person_only=True)
        return Draft(StandardAnswer(text=text, points=(judged,) if key.instructions else ()), "")
    allotter = Allotter(key)
    pools = allotter.weigh()
    applier = RuleApplier(key, allotter.scale)
    if item := allotter.for_a_person:
        applier.points[item] = replace(applier.point_for(item), person_only=True)
    applier.apply_all()
    open_ended = any(INVITES_JUDGEMENT.search(each.text) for each in key.instructions)
    standard = replace(_standard(key, applier, pools), open_ended=open_ended)
    sounds_off = any(may_instruct(point.text, prompt) for point in standard.points if not point.person_only)
    return Draft(standard, WEIGHT.sub("", key.content), allotter.cap, allotter.unsure or sounds_off)


def _standard(key: ParsedKey, applier: RuleApplier, pools: list[Pool]) -> StandardAnswer:
    items = [item for item in key.items if item.weight]
    counted = {item for pool in pools if pool.best for item in pool.items}
    points: list[ScoringPoint] = []
    places: dict[Item, range] = {}
    room = 0 if asks_only_for_value(key.prompt) else _MOST_POINTS_BY_CUTTING - len(items)
    for item in items:
        own = [applier.point_for(item)]
        if room > 0 and item not in counted and item not in applier.points and not own[0].person_only:
            own = _cut(key, applier, own[0], room + 1, {point.text for point in points})
        room -= len(own) - 1
        places[item] = range(len(points), len(points) + len(own))
        points += own

    def indices(of: list[Item]) -> tuple[int, ...]:
        return tuple(index for item in of for index in places.get(item, ()))

    best_n = next((pool.best for pool in pools if len(indices(pool.items)) == len(points)), None)
    limits = [Limit(points=indices(pool.items), best_n=pool.best, cap=pool.cap) for pool in pools if not best_n]
    limits = [limit for limit in limits if limit.best_n or limit.cap]
    limits += [Limit(points=indices(needed), cap_if_missed=cap) for needed, cap in applier.caps_if_missed]
    return StandardAnswer(
        text=key.text,
        points=tuple(points),
        best_n=best_n,
        limits=tuple(limit for limit in limits if limit.points),
        notes=tuple(dict.fromkeys(each.text for each in key.instructions if each not in key.applied)),
    )


def _cut(key: ParsedKey, applier: RuleApplier, point: ScoringPoint, most: int, taken: set[str]) -> list[ScoringPoint]:
    texts = pieces(point.text, key.given)
    count = min(len(texts), most, int(point.weight / key.step))
    if count < 2 or point.weight % key.step or len(set(texts) - taken) < len(texts):
        return [point]
    runs = (texts[len(texts) * at // count : len(texts) * (at + 1) // count] for at in range(count))
    parts = [Item("；".join(run), size=len(run)) for run in runs]
    share_out(parts, point.weight, key.step)
    return [applier.point_for(part) for part in parts]
