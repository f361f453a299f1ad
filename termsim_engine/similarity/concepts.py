"""HowNet similarity of sememes, senses and words (Liu and Li; Wang, Wang, Xu and Cui)."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from statistics import fmean

from termsim_engine.lexicons.hownet import HowNet, Keyed, Route, Sense

UNMATCHED = 0.2
_ALPHA = 1.6
_FAR = 20
_CACHED = 1 << 17

Pairing = list[tuple[str | None, str | None, float]]


def by_distance(route: Route) -> float:
    return _ALPHA / (route.edges + _ALPHA)


def by_depth_and_density(route: Route) -> float:
    """At one distance, sememes are closer the deeper their common ancestor lies and the fewer it has under it."""
    if not route.edges:
        return 1.0
    depth = route.tree_depth + route.ancestor_depth
    density = route.tree_size / (route.ancestor_descendants + 2 * route.tree_size)
    return 0.75 * depth / (route.edges + depth) + 0.25 * density


class Concepts:
    """With `shared_keys_only`, a relation or symbol that one side lacks costs nothing, as in Liu and Li's tables."""

    def __init__(
        self, hownet: HowNet, measure: Callable[[Route], float] = by_distance, *, shared_keys_only: bool = False
    ) -> None:
        self.hownet, self._measure, self._shared_keys_only = hownet, measure, shared_keys_only
        self.sememes = lru_cache(_CACHED)(self._sememes)
        self._lists = lru_cache(_CACHED)(self._mean_of_pairs)
        self._senses_of = lru_cache(_CACHED)(hownet.senses)

    def words(self, first: str, second: str) -> float | None:
        """None if HowNet lacks either word."""
        best = self.best_senses(first, second)
        return best[2] if best else None

    def best_senses(self, first: str, second: str) -> tuple[Sense, Sense, float] | None:
        best = None
        for one, other in product(self._senses_of(first), self._senses_of(second)):
            # No pair of senses scores more than its heads do.
            if best and self.sememes(one.head, other.head) <= best[2]:
                continue
            value = self.senses(one, other)
            if not best or value > best[2]:
                best = one, other, value
        return best

    def senses(self, first: Sense, second: Sense) -> float:
        """Each part counts only as far as the parts before it agree."""
        if first.function_word != second.function_word:
            return 0.0
        heads = self.sememes(first.head, second.head)
        plain = self._lists(first.plain, second.plain)
        relations = self._keyed(first.relations, second.relations)
        symbols = self._keyed(first.symbols, second.symbols)
        return heads * (0.5 + plain * (0.2 + relations * (0.17 + 0.13 * symbols)))

    def pair_up(self, first: Sequence[str], second: Sequence[str]) -> Pairing:
        """The best remaining pair, again and again, and then each leftover with None."""
        ones, others = list(first), list(second)
        pairs: Pairing = []
        while ones and others:
            one, other = max(product(ones, others), key=lambda pair: self.sememes(*pair))
            ones.remove(one)
            others.remove(other)
            pairs.append((one, other, self.sememes(one, other)))
        return [*pairs, *((one, None, UNMATCHED) for one in ones), *((None, other, UNMATCHED) for other in others)]

    def _sememes(self, first: str, second: str) -> float:
        if first == second:
            return 1.0
        if literals := first.startswith("(") + second.startswith("("):
            return UNMATCHED if literals == 1 else 0.0
        return max(map(self._measure, self.hownet.tree.routes(first, second)), default=_ALPHA / (_FAR + _ALPHA))

    def _mean_of_pairs(self, first: tuple[str, ...], second: tuple[str, ...]) -> float:
        return fmean([value for _, _, value in self.pair_up(first, second)] or [1.0])

    def _keyed(self, first: Keyed, second: Keyed) -> float:
        if not first and not second:
            return 1.0
        ones, others = dict(first), dict(second)
        keys = ones.keys() & others.keys() if self._shared_keys_only else ones.keys() | others.keys()
        return fmean([self._lists(ones.get(key, ()), others.get(key, ())) for key in keys] or [1.0])
