"""Classic HowNet (知网): each sense of a word is defined by sememes, which form a few trees."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from termsim_engine.lexicons.resources import HOWNET_GLOSSARY, HOWNET_TREE

Keyed = tuple[tuple[str, tuple[str, ...]], ...]

_SYMBOLS = re.compile(r"[#%$*+&@?!^~]+")


@dataclass(frozen=True)
class Sense:
    """A definition in Liu and Li's four parts. An item in parentheses is a literal word, not a sememe."""

    definition: str
    function_word: bool
    head: str
    plain: tuple[str, ...]
    relations: Keyed
    symbols: Keyed

    @property
    def sememes(self) -> tuple[str, ...]:
        keyed = (item for _, items in self.relations + self.symbols for item in items)
        return (self.head, *self.plain, *keyed)


@cache
def parse_sense(definition: str) -> Sense:
    head, *items = [item.strip() for item in definition.strip("{}").split(",") if item.strip()] or [""]
    plain: list[str] = []
    relations: dict[str, tuple[str, ...]] = defaultdict(tuple)
    symbols: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for item in items:
        if "=" in item:
            key, _, value = item.partition("=")
            relations[key.partition("|")[0]] += (value,)
        elif run := _SYMBOLS.match(item):
            symbols[run[0]] += (item[run.end() :],)
        else:
            plain.append(item)
    return Sense(
        definition, definition.startswith("{"), head, tuple(plain), tuple(relations.items()), tuple(symbols.items())
    )


@dataclass(frozen=True)
class Route:
    """The way between two nodes of one tree, through their lowest common ancestor. Depths count edges."""

    edges: int
    ancestor_depth: int
    ancestor_descendants: int
    tree_depth: int
    tree_size: int


class SememeTree:
    def __init__(self, path: Path) -> None:
        rows = [line.split() for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
        parents = {int(row[0]): int(row[-1]) for row in rows}
        # A name can stand at several nodes. Each node is kept as its line of ancestors, from the root down.
        self._nodes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        self._sizes: Counter[int] = Counter()
        self._depths: Counter[int] = Counter()
        for row in rows:
            line = [int(row[0])]
            while parents[line[0]] != line[0]:
                line.insert(0, parents[line[0]])
            name = row[1].rstrip("]")
            for spelling in {name, name.partition("|")[0]}:
                self._nodes[spelling].append(tuple(line))
            self._sizes.update(line)
            self._depths[line[0]] = max(self._depths[line[0]], len(line) - 1)

    def routes(self, first: str, second: str) -> Iterator[Route]:
        """One for each pair of the two names' nodes that share a tree."""
        for one in self._nodes.get(first, ()):
            for other in self._nodes.get(second, ()):
                if common := [node for node, same in zip(one, other, strict=False) if node == same]:
                    yield Route(
                        edges=len(one) + len(other) - 2 * len(common),
                        ancestor_depth=len(common) - 1,
                        ancestor_descendants=self._sizes[common[-1]] - 1,
                        tree_depth=self._depths[common[0]],
                        tree_size=self._sizes[common[0]],
                    )


class HowNet:
    """A definition is parsed only when its word is asked for."""

    def __init__(self, folder: Path) -> None:
        self.tree = SememeTree(folder / HOWNET_TREE)
        self._definitions: dict[str, tuple[str, ...]] = {}
        for line in (folder / HOWNET_GLOSSARY).read_text("utf-8-sig").splitlines():
            if len(fields := line.split("\t")) == 3:
                word = fields[0].strip()
                self._definitions[word] = (*self._definitions.get(word, ()), fields[2].strip())

    def __contains__(self, word: str) -> bool:
        return word in self._definitions

    def senses(self, word: str) -> tuple[Sense, ...]:
        return tuple(map(parse_sense, dict.fromkeys(self._definitions.get(word, ()))))

    def sememes(self, word: str) -> frozenset[str]:
        """Those of all the word's senses."""
        return frozenset(sememe for sense in self.senses(word) for sememe in sense.sememes)
