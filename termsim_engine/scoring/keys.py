"""The text of a fill-in key: one blank a line, with `|` between its accepted wordings."""

from termsim_engine.scoring.rubric import Key


def key_blanks(key: Key) -> list[str]:
    return [line.strip() for line in key.text.splitlines() if line.strip()]


def wordings(line: str) -> list[str]:
    """The accepted wordings of one blank."""
    pieces = [piece.strip() for piece in line.split("|")]
    return pieces if all(pieces) else [line]
