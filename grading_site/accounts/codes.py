"""What is printed on a slip. It is derived from the site's secret, so it can be reprinted though it is never stored."""

import unicodedata

from django.utils.crypto import constant_time_compare, salted_hmac

# No 0 or o, and no 1, i or l: they are misread on paper.
ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"
LENGTH = 8


def as_typed(text: str) -> str:
    """Without the full-width forms and stray spaces that an input method leaves."""
    return "".join(char for char in unicodedata.normalize("NFKC", text) if char.isprintable() and char != " ")


def derive_code(seed: str) -> str:
    number = int.from_bytes(salted_hmac("caifen.slip", seed, algorithm="sha256").digest())
    return "".join(ALPHABET[number // len(ALPHABET) ** place % len(ALPHABET)] for place in range(LENGTH))


def is_code(given: str, code: str) -> bool:
    return constant_time_compare(as_typed(given).lower(), code)
