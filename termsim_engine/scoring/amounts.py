"""Points as teachers write them."""

from decimal import ROUND_DOWN, Decimal
from itertools import pairwise

CENT = Decimal("0.01")


def tidy(points: Decimal | float) -> Decimal:
    """To two places at most, with no trailing zeros."""
    return Decimal(f"{points:.2f}".rstrip("0").rstrip(".")) + 0


def hundredths(points: Decimal) -> Decimal:
    return points.quantize(CENT, ROUND_DOWN)


def even_shares(total: Decimal, count: int) -> list[Decimal]:
    """`count` shares, in hundredths, that add up to exactly `total`."""
    running = [*(hundredths(total * taken / count) for taken in range(count)), total]
    return [after - before for before, after in pairwise(running)]
