"""Weights for a standard answer's items that add up to the question's points, in its step where that can be done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_UP, Decimal

from termsim_engine.scoring.amounts import CENT, tidy
from termsim_engine.scoring.outline import Item


@dataclass(eq=False)
class Pool:
    """Items that are weighed together: so much `each`, a `total` for all, or only the `best` few."""

    items: list[Item] = field(default_factory=list)
    each: Decimal | None = None
    best: int | None = None
    total: Decimal | None = None

    @property
    def cap(self) -> Decimal | None:
        """The total, if the items that count could pass it."""
        return self.total if self.total is not None and _sum(self.counting) > self.total else None

    @property
    def counting(self) -> list[Item]:
        return sorted(self.items, key=lambda item: -(item.weight or 0))[: self.best]

    def settle(self, step: Decimal) -> None:
        """Give the items whatever weights follow from what was said of them."""
        self.best = self.best if self.best and self.best < len(self.items) else None
        unweighted = [item for item in self.items if item.weight is None]
        each = self.each or (_even_share(self.total, self.best, step) if self.total and self.best else None)
        if each:
            for item in unweighted:
                item.weight = tidy(each)
            if self.total and not self.best and _sum(self.items) > self.total and unweighted:
                self.best = wanted if (wanted := math.ceil(self.total / each)) < len(self.items) else None
        elif self.total is not None:
            share_out(unweighted, self.total - _sum(self.items), step)


def reachable(items: Sequence[Item], pools: Sequence[Pool]) -> Decimal:
    """What the items with weights can earn together."""
    pooled = {item for pool in pools for item in pool.items}
    in_pools = (pool.cap or _sum(pool.counting) for pool in pools)
    return _sum([item for item in items if item not in pooled]) + sum(in_pools, Decimal(0))


def share_the_rest(items: Sequence[Item], pools: Sequence[Pool], total: Decimal, step: Decimal) -> None:
    """Share what is left of `total` among the items with no weight. A pool's spare items equal its others."""
    spare = {item: pool for pool in pools if pool.best for item in set(pool.items) - set(pool.counting)}
    unweighted = [item for item in items if item.weight is None]
    share_out([item for item in unweighted if item not in spare], total - reachable(items, pools), step)
    least = {pool: min(item.weight or Decimal(0) for item in pool.counting) for pool in set(spare.values())}
    for item in unweighted:
        item.weight = least[spare[item]] if item in spare else item.weight


def share_out(items: Sequence[Item], total: Decimal, step: Decimal) -> None:
    """Weights by size that add up exactly: in steps if each item can have one, else in halves or hundredths."""
    total, whole = max(total, Decimal(0)), sum(item.size for item in items)
    units = (unit for unit in (step, Decimal("0.5")) if not total % unit and total >= unit * len(items))
    unit = next(units, CENT)
    count = int(total / unit)
    exact = [count * item.size / whole for item in items]
    counts = [max(math.floor(each + 1e-6), count >= len(items)) for each in exact]
    for place in sorted(range(len(items)), key=lambda at: counts[at] - exact[at])[: max(count - sum(counts), 0)]:
        counts[place] += 1
    excess = sum(counts) - count
    for place in sorted(range(len(items)), key=lambda at: -counts[at]):
        taken = min(max(excess, 0), counts[place] - 1) if counts[place] else 0
        counts[place], excess = counts[place] - taken, excess - taken
    for item, each in zip(items, counts, strict=True):
        item.weight = tidy(each * unit)


def _even_share(total: Decimal, count: int, step: Decimal) -> Decimal:
    """Rounded up to the step, unless fewer than `count` would then earn the total."""
    stepped = (total / count / step).quantize(Decimal(1), ROUND_UP) * step
    return stepped if stepped * (count - 1) < total else (total / count).quantize(CENT, ROUND_UP)


def _sum(items: Sequence[Item]) -> Decimal:
    return sum((item.weight or Decimal(0) for item in items), Decimal(0))
