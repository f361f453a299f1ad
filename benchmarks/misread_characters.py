"""What misread characters cost in agreement with the teacher, grading by words only.

    python benchmarks/misread_characters.py FOLDER

FOLDER holds `paper.csv` and `answers.csv`. A share of the answers' Chinese characters is replaced, each by one of the
three common characters that look most like it in print.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from marked_sets import after_marking, agreement, figures, load
from PIL import Image, ImageDraw, ImageFilter

from grading_site.sheets.drawing import font
from termsim_engine.grader import Grader
from termsim_engine.lexicons.resources import Resources
from termsim_engine.similarity.language import Language

SHARES = (0, 0.05, 0.1)
MARKS = (0, 20)


def look_alikes() -> dict[str, list[str]]:
    """For the 3,755 characters of GB 2312's first level."""
    codes = [bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)][:3755]
    characters, shapes = [code.decode("gb2312") for code in codes], []
    for character in characters:
        picture = Image.new("L", (36, 36))
        ImageDraw.Draw(picture).text((18, 18), character, 255, font(32), "mm")
        shapes.append(np.asarray(picture.filter(ImageFilter.GaussianBlur(1)), np.float32).ravel())
    nearest = np.argsort(-np.corrcoef(shapes), axis=1)[:, 1:4]
    return {character: [characters[at] for at in row] for character, row in zip(characters, nearest, strict=True)}


def misread(text: str, share: float, alike: dict[str, list[str]], random: Random) -> str:
    return "".join(random.choice(alike[each]) if each in alike and random.random() < share else each for each in text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    questions, alike = load(parser.parse_args().folder), look_alikes()
    grader = Grader(Language(Resources.from_environment()))
    for share in SHARES:
        random = Random(0)
        spoilt = [replace(one, texts=[misread(text, share, alike, random) for text in one.texts]) for one in questions]
        assessed = [(one, grader.assess(one.question, one.texts)) for one in spoilt]
        for marks in MARKS:
            graded = [each for one, assessments in assessed for each in after_marking(one, assessments, marks)]
            mean = float(np.mean([each.grade for each in graded]))
            print(f"{share:.0%} misread, {marks} marks: {figures(agreement(graded) | {'mean': mean})}", flush=True)
