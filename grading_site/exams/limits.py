"""How large a question may be."""

from decimal import Decimal

MAX_TEXT_CHARS = 20_000
MAX_OPTION_CHARS = 2_000
MAX_OPTIONS = 26
MAX_BLANKS = 50
MAX_WORDINGS = 1_000
MAX_PLACES = 30
MAX_STANDARD_ANSWERS = 20
MAX_SCORING_POINTS = 500
MAX_LIMITS = 100
MAX_SCORE = Decimal(1000)
MAX_TOLERANCE = Decimal(10**12)


def is_bounded(number: Decimal, most: Decimal) -> bool:
    """From 0 to `most`, and short to write out: 1e-999999999 and 0e999999999 are neither large nor short."""
    return number.is_finite() and 0 <= number <= most and abs(int(number.as_tuple().exponent)) <= MAX_PLACES
