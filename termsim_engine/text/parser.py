"""Dependency parsing, by spaCy's Chinese model over jieba's words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

import spacy
from spacy.tokens import Doc

from termsim_engine.text.segmenter import Segmenter, Token
from termsim_engine.text.trees import Node, Tree

_BATCH = 64


class Parser:
    def __init__(self, folder: Path, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        # The words arrive cut, so the model's own segmenter is never loaded.
        self._pipeline = spacy.load(
            folder, exclude=["tokenizer", "ner", "attribute_ruler"], config={"nlp.tokenizer.segmenter": "char"}
        )

    def parse(self, texts: Iterable[str]) -> list[Tree]:
        """A tree for each text, with offsets into it."""
        return self._parse([tuple(self._segmenter.tokens(text)) for text in texts])

    def parse_words(self, sentences: Iterable[Sequence[str]]) -> list[Tree]:
        """A tree for each list of words, with a node for each word. Offsets are into the words joined up."""
        return self._parse([_joined(words) for words in sentences])

    def _parse(self, sentences: Sequence[tuple[Token, ...]]) -> list[Tree]:
        distinct = [tokens for tokens in dict.fromkeys(sentences) if tokens]
        docs = (Doc(self._pipeline.vocab, [token.text for token in tokens]) for tokens in distinct)
        trees = {(): Tree(())} | {
            tokens: _tree(tokens, doc)
            for tokens, doc in zip(distinct, self._pipeline.pipe(docs, batch_size=_BATCH), strict=True)
        }
        return [trees[tokens] for tokens in sentences]


def _joined(words: Sequence[str]) -> tuple[Token, ...]:
    ends = accumulate(map(len, words))
    return tuple(Token(word, end - len(word), end) for word, end in zip(words, ends, strict=True))


def _tree(tokens: Sequence[Token], doc: Doc) -> Tree:
    return Tree(
        tuple(
            Node(token.text, token.start, token.end, parsed.head.i, parsed.dep_, parsed.tag_)
            for token, parsed in zip(tokens, doc, strict=True)
        )
    )
