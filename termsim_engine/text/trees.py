"""Dependency trees and Niu and Xiong's five-tuples, as plain values."""

from dataclasses import dataclass
from typing import NamedTuple

from termsim_engine.text.sentences import is_word


class Arc(NamedTuple):
    """A five-tuple, its fields in order of weight."""

    head: str
    dependent: str
    relation: str
    head_tag: str
    dependent_tag: str


@dataclass(frozen=True, slots=True)
class Node:
    """`head` indexes the tree's nodes; a root is its own head. Tags are the Chinese Treebank's."""

    text: str
    start: int
    end: int
    head: int
    relation: str
    tag: str


@dataclass(frozen=True)
class Tree:
    """A text of several sentences may have several roots."""

    nodes: tuple[Node, ...]

    @property
    def dependents(self) -> list[int]:
        """The node at which each of `arcs` ends."""
        words = [is_word(node.text) for node in self.nodes]
        return [at for at, node in enumerate(self.nodes) if node.head != at and words[at] and words[node.head]]

    @property
    def arcs(self) -> list[Arc]:
        """One for each arc, without the root's or punctuation's."""
        ends = ((self.nodes[self.nodes[at].head], self.nodes[at]) for at in self.dependents)
        return [Arc(head.text, node.text, node.relation, head.tag, node.tag) for head, node in ends]
