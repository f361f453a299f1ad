"""Laying out the explorer's alignments and dependency trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from os.path import commonprefix

from termsim_engine.similarity.explanation import CilinExplanation, CilinWord, Pair
from termsim_engine.text.trees import Tree

CHARACTER = 16
NARROWEST_WORD = 104
LEVEL = 26
CORNER = 12
WORDS_HEIGHT = 44


@dataclass(frozen=True)
class Column:
    """Two paired words, or a word that was left over."""

    first: CilinWord | None
    second: CilinWord | None
    value: float | None = None

    @property
    def codes(self) -> tuple[str, str]:
        """Of each word's codes, the one that starts most like one of the other's."""
        first, second = ((word and word.codes) or ("",) for word in (self.first, self.second))
        return max(product(first, second), key=lambda codes: len(commonprefix(codes)))  # noqa: RUF071 (not paths)


@dataclass(frozen=True, kw_only=True)
class DrawnWord:
    text: str
    tag: str
    x: int


@dataclass(frozen=True, kw_only=True)
class DrawnArc:
    """From the head at `start` to the dependent at `end`. `match` numbers its tuple among the matched ones."""

    start: int
    end: int
    top: int
    relation: str
    match: int | None

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2

    @property
    def path(self) -> str:
        """Up, across with rounded corners, and down to an arrowhead."""
        turn = CORNER if self.end > self.start else -CORNER
        across = f"q0 {-CORNER} {turn} {-CORNER} H{self.end - turn} q{turn} 0 {turn} {CORNER}"
        return f"M{self.start} 0 V{self.top + CORNER} {across} V0 m-4 -7 l4 7 l4 -7"


@dataclass(frozen=True, kw_only=True)
class DrawnTree:
    """The arcs stand on y = 0, with the words below."""

    width: int
    height: int
    top: int
    words: list[DrawnWord]
    arcs: list[DrawnArc]


def columns(cilin: CilinExplanation, pairs: Sequence[Pair]) -> list[Column]:
    """In the first text's order. A word left over from the second stands before that text's next paired word."""
    partners = {pair.first: pair for pair in pairs}
    left_over = sorted(set(range(len(cilin.second))) - {pair.second for pair in pairs})
    found = []
    for position, word in enumerate(cilin.first):
        pair = partners.get(position)
        while pair and left_over and left_over[0] < pair.second:
            found.append(Column(None, cilin.second[left_over.pop(0)]))
        found.append(Column(word, cilin.second[pair.second], pair.value) if pair else Column(word, None))
    return found + [Column(None, cilin.second[position]) for position in left_over]


def draw_tree(tree: Tree, matches: Mapping[int, int]) -> DrawnTree:
    """`matches` numbers the matched tuples, by the node at which each ends."""
    widths = [max(NARROWEST_WORD, CHARACTER * (len(node.text) + 1)) for node in tree.nodes]
    centres = [right - width // 2 for right, width in zip(accumulate(widths), widths, strict=True)]
    spans = {at: sorted((at, tree.nodes[at].head)) for at in tree.dependents}
    levels: dict[int, int] = {}
    # Short arcs first, so that each clears all that it overlaps.
    for at, (left, right) in sorted(spans.items(), key=lambda span: span[1][1] - span[1][0]):
        below = (level for other, level in levels.items() if spans[other][0] < right and left < spans[other][1])
        levels[at] = 1 + max(below, default=0)
    arcs = []
    for at, level in levels.items():
        head, end = centres[tree.nodes[at].head], centres[at]
        # A higher arc leaves its head nearer the middle, so that none cross there.
        start = head + (1 if end > head else -1) * max(24 - 4 * level, 8)
        relation = tree.nodes[at].relation
        arcs.append(DrawnArc(start=start, end=end, top=-LEVEL * level, relation=relation, match=matches.get(at)))
    above = LEVEL * max(levels.values(), default=0) + LEVEL * bool(levels)
    words = [DrawnWord(text=node.text, tag=node.tag, x=x) for node, x in zip(tree.nodes, centres, strict=True)]
    return DrawnTree(width=sum(widths), height=above + WORDS_HEIGHT, top=-above, words=words, arcs=arcs)
