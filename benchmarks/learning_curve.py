"""Chart agreement with the teacher against the number of marks given.

python benchmarks/learning_curve.py DATA docs/images/learning-curve.svg

DATA holds the marked sets. Solid lines follow the grader's own order, five marks at a time. Dashed ones mark at random.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import fmean

import pygal
from marked_sets import Graded, MarkedAnswer, agreement, load, unmarked
from pygal.style import Style

from termsim_engine.grader import Grader, grade_class
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.similarity.language import Language

MOST_MARKS = {"ads": 40, "cesa": 80, "asap_zh": 80}
AT_A_TIME = 5
DRAWS = 3
COLOURS = ("#1f5fa8", "#c2571a", "#2e7d4f")


def marking(marked: MarkedAnswer, assessments: list[Assessment], most: int, seed: int | None) -> Iterator[list[Graded]]:
    """The unmarked answers' grades after 0, 5, 10… marks, picked by the grader or, given a seed, at random."""
    given, everyone = {}, range(len(assessments))
    drawn = random.Random(seed).sample(everyone, len(everyone))
    while len(given) <= most:
        grades = grade_class(marked.question, marked.texts, assessments, given)
        yield unmarked(marked, grades, given)
        asked = sorted(everyone, key=lambda index: grades[index].mark_order) if seed is None else drawn[len(given) :]
        given |= {index: marked.marks[index] for index in asked[:AT_A_TIME]}


def curve(assessed: list[tuple[MarkedAnswer, list[Assessment]]], most: int, seed: int | None) -> list[float]:
    stages = zip(*(marking(marked, assessments, most, seed) for marked, assessments in assessed), strict=True)
    return [agreement([each for question in stage for each in question])["qwk"] for stage in stages]


def draw(curves: dict[str, list[tuple[int, float]]]) -> bytes:
    """The curves come in pairs: the grader's order, then at random."""
    colours = [colour for colour in COLOURS for _ in range(2)]
    style = Style(background="white", colors=colours, font_family="sans-serif", major_label_font_size=12)
    style.label_font_size = 12
    style.guide_stroke_color = style.major_guide_stroke_color = "#dddddd"
    chart = pygal.XY(style=style, width=820, height=420, range=(-0.1, 1), show_dots=False, js=[])
    chart.x_title, chart.y_title = "Marks given a question", "QWK on the unmarked answers"
    for (title, points), dashes in zip(curves.items(), cycle(("none", "5,5"))):
        chart.add(title, points, stroke_style={"width": 2.5, "dasharray": dashes})
    return chart.render()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    grader, curves = Grader(Language(Resources.from_environment())), {}
    for name, most in MOST_MARKS.items():
        assessed = [(marked, grader.assess(marked.question, marked.texts)) for marked in load(arguments.data / name)]
        draws = [curve(assessed, most, seed) for seed in range(DRAWS)]
        at_random = [fmean(stage) for stage in zip(*draws, strict=True)]
        for title, values in ((name, curve(assessed, most, None)), (f"{name}, random", at_random)):
            # With no standard answer there is no grade at 0 marks.
            curves[title] = [(AT_A_TIME * stage, round(float(qwk), 3)) for stage, qwk in enumerate(values) if qwk]
            print(title, curves[title])
    arguments.chart.write_bytes(draw(curves))


if __name__ == "__main__":
    main()
