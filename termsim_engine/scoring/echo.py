"""Find the question's own words, repeated in an answer. They earn nothing and cost nothing."""

import re
from collections.abc import Iterator

from termsim_engine import tuning
from termsim_engine.text.reading import letters

_SHORTEST = 5
_SHORTEST_IN_ENGLISH = 20
# This many letters before a stem's last sentence make a passage, which the key may quote.
_SHORTEST_PASSAGE = 50
_PASSAGE = re.compile(r".*[。!?.\n](?=.*\w{4})", re.DOTALL)


class PromptEchoes:
    def __init__(self, prompt: str, wordings: list[str]) -> None:
        self._prompt = letters(prompt)
        self._wordings = " ".join(map(letters, wordings))
        self._shortest = min(_SHORTEST_IN_ENGLISH if self._prompt.isascii() else _SHORTEST, len(self._prompt) or 1)
        self._unquoted = self._without_quoted_clauses(prompt)

    def remove(self, text: str) -> tuple[str, set[int]]:
        """`text` with the clauses that it copies blanked out, and the places of shorter echoes that remain."""
        kept, remaining = list(text), set[int]()
        for start, end, length in self._runs(text):
            whole_clause = not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
            if (whole_clause and not text[start:end].isascii()) or length >= 0.9 * len(self._prompt):
                kept[start:end] = ";" * (end - start)
            else:
                remaining.update(range(start, end))
        return "".join(kept), remaining

    def is_a_copy(self, text: str) -> bool:
        """Whether `text` is most of the question and nothing else."""
        written = letters(text).removeprefix("答").removesuffix("答")
        if len(written) < tuning.COPIED_QUESTION * len(self._prompt) or not written:
            return False
        return written == self._prompt or (written in self._prompt and written not in self._wordings)

    def _without_quoted_clauses(self, prompt: str) -> str:
        """The stem's letters, less the clauses of a passage in it that the key draws on. An answer may quote those."""
        passage = found[0] if (found := _PASSAGE.match(prompt)) else ""
        if len(letters(passage)) < _SHORTEST_PASSAGE:
            return self._prompt
        size = self._shortest - 1
        in_key = {self._wordings[at : at + size] for at in range(len(self._wordings) - size + 1)}
        clauses = map(letters, re.split(r"[,;:。!?.\n]", passage))
        kept = (" " if any(each[at : at + size] in in_key for at in range(len(each))) else each for each in clauses)
        return "".join(kept) + letters(prompt[len(passage) :])

    def _runs(self, text: str) -> Iterator[tuple[int, int, int]]:
        places = [place for place, character in enumerate(text) if character.isalnum()]
        written = letters(text)
        prompt = self._prompt if self._prompt in written else self._unquoted
        start = 0
        while start + self._shortest <= len(written):
            end = start + self._shortest - 1
            while end < len(written) and written[start : end + 1] in prompt:
                end += 1
            if end - start < self._shortest:
                start += 1
                continue
            if written[start:end] not in self._wordings:
                yield places[start], places[end - 1] + 1, end - start
            start = end
