"""The language resources, each loaded when it is first used."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from termsim_engine.lexicons.cilin import Cilin
from termsim_engine.lexicons.hownet import HowNet
from termsim_engine.lexicons.resources import BASE_NAMES, CILIN_FILE, NAMES, WORD_VECTORS, ResourceMissing, Resources

if TYPE_CHECKING:
    from termsim_engine.lexicons.vectors import WordVectors
    from termsim_engine.similarity.encoder import Encoder
    from termsim_engine.similarity.entailment import Entailment
    from termsim_engine.text.parser import Parser
    from termsim_engine.text.segmenter import Segmenter

Resource = TypeVar("Resource")


class Language:
    """A resource named in `without` is None, as is an optional one that is absent. Others raise ResourceMissing.

    Whether HowNet is there is settled on creation, so that the fingerprint stays true if it arrives later.
    """

    def __init__(self, resources: Resources, *, without: frozenset[str] = frozenset()) -> None:
        if unknown := without - set(NAMES):
            raise ValueError(f"There is no resource named {', '.join(sorted(unknown))}; choose from {NAMES}.")
        self.resources = resources
        self.without = without if resources.has("hownet") else without | {"hownet"}

    @cached_property
    def fingerprint(self) -> str:
        """The resources that grading by words uses, and their versions. It loads none of them."""
        return " ".join(self.resources.version(name) for name in BASE_NAMES if name not in self.without)

    @cached_property
    def cilin(self) -> Cilin | None:
        folder = self._folder("cilin")
        return Cilin(folder / CILIN_FILE) if folder else None

    @cached_property
    def hownet(self) -> HowNet | None:
        folder = self._folder("hownet")
        return HowNet(folder) if folder else None

    @cached_property
    def segmenter(self) -> "Segmenter":
        from termsim_engine.text.segmenter import Segmenter

        return Segmenter(self.resources.folder)

    @cached_property
    def parser(self) -> "Parser | None":
        if not (folder := self._folder("parser")):
            return None
        from termsim_engine.text.parser import Parser

        return Parser(folder, self.segmenter)

    @cached_property
    def vectors(self) -> "WordVectors | None":
        """They are part of the parser's model, and are switched off with it."""
        from termsim_engine.lexicons.vectors import WordVectors

        folder = self._folder("parser")
        return WordVectors(folder / WORD_VECTORS) if folder else None

    @cached_property
    def encoder(self) -> "Encoder | None":
        if not (folder := self._folder("encoder")):
            return None
        from termsim_engine.similarity.encoder import Encoder

        return Encoder(folder)

    @property
    def entailment_version(self) -> str | None:
        """None while there is no inference model to use. It does not load the model."""
        usable = "entailment" not in self.without and self.resources.has("entailment")
        return self.resources.version("entailment") if usable else None

    @property
    def entailment(self) -> "Entailment | None":
        """It is no part of the fingerprint, so it is used as soon as it arrives."""
        return self._entailment if self.entailment_version else None

    @cached_property
    def _entailment(self) -> "Entailment":
        from termsim_engine.similarity.entailment import Entailment

        return Entailment(self.resources.path("entailment"))

    def _folder(self, name: str) -> Path | None:
        if name in self.without:
            return None
        if not self.resources.has(name):
            raise ResourceMissing(name)
        return self.resources.path(name)


def needed(resource: Resource | None, name: str) -> Resource:
    """For a method that cannot do without the resource."""
    if resource is None:
        raise ResourceMissing(name)
    return resource
