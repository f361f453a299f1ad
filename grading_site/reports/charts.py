"""Charts as SVG pictures, small enough to be read on a phone and in print."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

import pygal
from django.utils.translation import gettext as _
from pygal.style import Style

from grading_site.filters import points
from grading_site.reports.analysis import Band
from grading_site.reports.comparisons import Comparison

MACHINE, TEACHER, GUIDE = "#14665c", "#b3362b", "#9aa5a1"
FONTS = "system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
PERCENTS = [{"value": percent, "label": f"{percent}%"} for percent in range(0, 101, 20)]
LARGEST_BUBBLE = 17
MOST_LABELS = 11


def distribution(bands: Sequence[Band]) -> str:
    chart = pygal.Histogram(**_options(MACHINE), height=260, show_legend=False, show_y_labels=False, print_values=True)
    chart.config(x_title=_("Total"), print_values_position="top", margin_top=24, formatter=lambda bar: _count(bar[0]))
    edges = [bands[0].low, *(band.high for band in bands)]
    chart.config(truncate_label=-1, xrange=(float(edges[0]), float(edges[-1])))
    labelled = edges[::2] if len(edges) > MOST_LABELS else edges
    chart.x_labels = [{"value": float(edge), "label": points(edge)} for edge in labelled]
    # Or neighbours' outlines overlap, and a black-and-white print shows one block.
    gap = float(edges[1] - edges[0]) * len(bands) / 180
    chart.add("", [(band.count, float(band.low) + gap, float(band.high) - gap) for band in bands])
    return _data_uri(chart)


def marks_and_grades(comparisons: Sequence[Comparison], first: int) -> str:
    """The table's rows, numbered from `first`: in points if they have the same maximum, or else in percent."""
    maxima = {each.max_score for each in comparisons}
    top = float(max(maxima)) if len(maxima) == 1 else 100
    chart = pygal.Line(**_options(TEACHER, MACHINE), height=380, range=(0, top), dots_size=3, truncate_label=-1)
    chart.config(legend_at_bottom=True, legend_at_bottom_columns=2, x_labels_major_every=4, show_minor_x_labels=False)
    chart.config(x_title=_("Row of the table"), y_title=_("Score") if len(maxima) == 1 else _("Share of the maximum"))
    chart.x_labels = [str(first + row) for row in range(len(comparisons))]
    in_points = [{"value": top * fifth / 5, "label": points(top * fifth / 5)} for fifth in range(6)]
    chart.y_labels = in_points if len(maxima) == 1 else PERCENTS
    chart.add(_("Teacher"), [top * float(each.teacher / each.max_score) for each in comparisons])
    # Dashed, so that the two can be told apart in black and white.
    dashed = {"width": 2, "dasharray": "5, 4"}
    chart.add(_("Machine"), [top * float(each.machine / each.max_score) for each in comparisons], stroke_style=dashed)
    return _data_uri(chart)


def scatter(pairs: Mapping[tuple[float, float], int]) -> str:
    """A bubble for each mark and grade, to the nearest tenth of the maximum. Its area shows how many answers it has."""
    cells: Counter[tuple[int, int]] = Counter()
    for (mark, grade), count in pairs.items():
        cells[10 * int(10 * mark + 0.5), 10 * int(10 * grade + 0.5)] += count
    most = max(cells.values())
    chart = pygal.XY(**_options(GUIDE, MACHINE), height=380, show_legend=False, range=(-7, 107), xrange=(-7, 107))
    chart.config(x_title=_("Teacher's mark"), y_title=_("Machine's grade"))
    chart.x_labels = chart.y_labels = PERCENTS
    chart.add("", [(0, 0), (100, 100)], show_dots=False)
    bubbles = [{"value": at, "node": {"r": max(2, LARGEST_BUBBLE * sqrt(count / most))}} for at, count in cells.items()]
    chart.add("", bubbles, stroke=False)
    return _data_uri(chart)


def _count(count: float) -> str:
    return f"{count:.0f}" if count else ""


def _options(*colours: str) -> dict[str, Any]:
    style = Style(
        background="transparent",
        plot_background="transparent",
        foreground="#5b686d",
        foreground_strong="#5b686d",
        guide_stroke_color="#e0e4e2",
        major_guide_stroke_color="#e0e4e2",
        colors=colours,
        opacity=".75",
        stroke_width=2,
        font_family=FONTS,
        value_colors=("#1f2a2e",),
        **{f"{part}_font_size": 15 for part in ("label", "major_label", "title", "legend", "value")},
    )
    return {"style": style, "width": 480, "margin": 8, "js": [], "no_prefix": True, "explicit_size": True}


def _data_uri(chart: pygal.Graph) -> str:
    chart.add_xml_filter(_without_scripts)
    return "data:image/svg+xml;base64," + b64encode(chart.render()).decode()


def _without_scripts(svg: Any) -> Any:
    for definitions in svg.findall("defs"):
        for script in definitions.findall("script"):
            definitions.remove(script)
    return svg
