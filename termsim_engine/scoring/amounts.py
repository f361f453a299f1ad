"""Points as teachers write them."""

from decimal import Decimal

CENT = Decimal("0.01")


def tidy(points: Decimal | float) -> Decimal:
    """To two places at most, with no trailing zeros."""
    return Decimal(f"{points:.2f}".rstrip("0").rstrip(".")) + 0
