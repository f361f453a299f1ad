"""Rounding for every figure that is shown or exported."""

from decimal import ROUND_HALF_UP, Decimal


def round_half_up(value: Decimal | float | str, places: int = 2) -> Decimal:
    """Round as Excel does: halves go away from zero, and a float has 15 significant digits, so 2.675 is 2.68."""
    exact = Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    # Adding zero turns -0 into 0.
    return exact.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places) + 0
