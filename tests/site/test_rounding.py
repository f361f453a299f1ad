from decimal import Decimal

import pytest
from django.template import engines


@pytest.mark.parametrize(
    ("filter_", "value", "shown"),
    [
        ("points", Decimal("2.125"), "2.13"),
        ("points", 2.675, "2.68"),
        ("points", 1.005, "1.01"),
        ("points", -0.001, "0"),
        ("points", Decimal("100.00"), "100"),
        ("percent", 0.125, "13%"),
        ("percent", 0.145, "15%"),
        ("percent", 1, "100%"),
        ("figure", 0.625, "0.63"),
        ("figure", -0.625, "−0.63"),
        ("figure", -0.001, "0.00"),
        ("figure", 3, "3.00"),
        ("figure:'+.1%'", 0.0625, "+6.3%"),
    ],
)
def test_figures_round_halves_as_excel_does(filter_, value, shown):
    template = engines["django"].from_string("{% load reports %}{{ value|" + filter_ + " }}")
    assert template.render({"value": value}) == shown
