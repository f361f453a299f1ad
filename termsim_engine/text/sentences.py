"""Where a text's sentences begin and end."""

import re

# A full stop ends a sentence only after a word and before a space or Han, so 3.14 and "1. " stay whole.
_END = re.compile(r"[。｡！？；!?;\r\n]+|(?<=[^\d\s])[.．](?![!-~])")


def is_word(piece: str) -> bool:
    """Whether it is more than punctuation and spaces."""
    return any(map(str.isalnum, piece))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Without closing punctuation or the spaces round them. A stretch with no word in it is no sentence."""
    spans, start = [], 0
    for end, resume in [*(stop.span() for stop in _END.finditer(text)), (len(text), len(text))]:
        if is_word(sentence := text[start:end]):
            spans.append((end - len(sentence.lstrip()), start + len(sentence.rstrip())))
        start = resume
    return spans
