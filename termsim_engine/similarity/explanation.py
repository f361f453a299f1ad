"""The ways to compare two texts, and why each gives its value. Plain values: importing this loads no resource."""

from dataclasses import dataclass
from enum import StrEnum

from termsim_engine.text.trees import Arc, Tree

# Several methods compare every word with every other.
LONGEST_TEXT = 1000


class SimilarityMethod(StrEnum):
    DEFAULT = "default"
    CILIN_GREEDY = "cilin-greedy"
    CILIN_ALIGNMENT = "cilin-alignment"
    HOWNET_DISTANCE = "hownet-distance"
    HOWNET_DEPTH_DENSITY = "hownet-depth-density"
    DEPENDENCY = "dependency"
    DEPENDENCY_ONE_TO_ONE = "dependency-one-to-one"
    MEANING = "meaning"
    PAPER = "paper"


class Signal(StrEnum):
    """What the default similarity is a blend of."""

    MEANING = "meaning"
    SYNONYMS = "synonyms"
    CHARACTERS = "characters"
    SEMEMES = "sememes"
    TOPIC = "topic"


class SensePart(StrEnum):
    HEAD = "head"
    PLAIN = "plain"
    RELATION = "relation"
    SYMBOL = "symbol"


@dataclass(frozen=True, kw_only=True)
class Ingredient:
    """The weights of a blend's ingredients add up to 1."""

    signal: Signal
    value: float
    weight: float


@dataclass(frozen=True, kw_only=True)
class CilinWord:
    text: str
    codes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Pair:
    """A position on the first side and one on the second, from 0, and the similarity of what stands there."""

    first: int
    second: int
    value: float


@dataclass(frozen=True, kw_only=True)
class CilinExplanation:
    first: tuple[CilinWord, ...]
    second: tuple[CilinWord, ...]
    greedy: tuple[Pair, ...]
    alignment: tuple[Pair, ...]


@dataclass(frozen=True, kw_only=True)
class SememePair:
    """A side is None where the other's sememe was left over. `key` names the relation or the symbol."""

    part: SensePart
    key: str
    first: str | None
    second: str | None
    value: float


@dataclass(frozen=True, kw_only=True)
class SenseMatch:
    """A word of the first text, its closest in the second, and their closest senses: empty where HowNet lacks one."""

    first: str
    second: str
    value: float
    first_definition: str = ""
    second_definition: str = ""
    sememes: tuple[SememePair, ...] = ()


@dataclass(frozen=True, kw_only=True)
class HowNetExplanation:
    distance: tuple[SenseMatch, ...]
    depth_density: tuple[SenseMatch, ...]


@dataclass(frozen=True, kw_only=True)
class ArcPair:
    """Two matched five-tuples, and the node of each tree at which they end."""

    first: Arc
    second: Arc
    first_node: int
    second_node: int
    value: float


@dataclass(frozen=True, kw_only=True)
class DependencyExplanation:
    first: Tree
    second: Tree
    pairs: tuple[ArcPair, ...]
    one_to_one: tuple[ArcPair, ...]


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """The texts are as compared, that is, normalised. A method whose resource is absent has no value and no part."""

    first: str
    second: str
    values: dict[SimilarityMethod, float]
    blend: tuple[Ingredient, ...]
    cilin: CilinExplanation | None
    hownet: HowNetExplanation | None
    dependency: DependencyExplanation | None
