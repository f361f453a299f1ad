"""Answer sheets that are printed, filled in, spoilt and read back. The figures are in docs/paper-exams.md.

    python benchmarks/paper_exams.py pages FOLDER          pages, numbers, bubbles and memory
    python benchmarks/paper_exams.py handwriting FOLDER    transcripts, their doubts and their CPU time

FOLDER holds pictures of handwritten lines and their `labels.tsv`. `--tuning` takes the lines and the seed on which the
thresholds were set; without it, they are the other lines and another seed.
"""

import argparse
import io
import os
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import django
import numpy as np
import psutil
from numpy.random import Generator
from paper_faults import WrittenLine, captured, duplicated, load_lines, shade, stroke, write
from PIL import Image
from rapidocr import RapidOCR

from grading_site.files.values import PaperQuestion
from grading_site.sheets.assembly import Scan, assemble
from grading_site.sheets.handwriting import read_writing
from grading_site.sheets.layout import SIZES, Box, Bubble, Layout, plan_sheet
from grading_site.sheets.pdf import Layer, PdfPage, as_pdf
from grading_site.sheets.pictures import SCALE, crop
from grading_site.sheets.printing import sheet_pdf
from grading_site.sheets.reading import read_page
from grading_site.sheets.sources import Pile
from termsim_engine.scoring.rubric import QuestionType
from termsim_engine.text.normalize import fold

# Paper size, two-sided, open questions, and share of the sheets.
PILES = [("A4", False, 2, 2 / 3), ("A4", True, 2, 7 / 30), ("A3", True, 4, 1 / 10)]
BUBBLE_HABITS = {"plain": 0.904, "none": 0.03, "rubbed": 0.05, "crossed": 0.005, "faint": 0.005, "tick": 0.003}
BUBBLE_HABITS["double"] = 1 - sum(BUBBLE_HABITS.values())
NUMBER_HABITS = {"plain": 0.9, "rubbed": 0.06, "gap": 0.02, "unknown": 0.01, "another's": 0.01}
BOX_HABITS = ["plain"] * 5 + ["struck once"] * 2 + ["struck twice", "struck aslant", "struck zigzag"]
BOX_HABITS += ["inserted", "outside", "diagram"]


@dataclass
class Truth:
    """A page's writer, and what each choice was meant to be, with how it was marked."""

    student: str
    choices: dict[int, tuple[str | None, str]] = field(default_factory=dict)


def question(kind: QuestionType) -> PaperQuestion:
    return PaperQuestion(type=kind, prompt="", options=tuple("ABCD"))


def printed_pages(layout: Layout) -> list[Image.Image]:
    with Pile(io.BytesIO(sheet_pdf(layout))) as pile:
        size = [side * SCALE for side in SIZES[layout.size]]
        return [pile.picture(at).resize(size, Image.Resampling.LANCZOS) for at in range(len(pile))]


def habit_of(habits: dict[str, float], random: Generator) -> str:
    return str(random.choice(list(habits), p=list(habits.values())))


def mark_choice(page: np.ndarray, bubbles: list[Bubble], pencil: float, random: Generator) -> tuple[str | None, str]:
    habit, order = habit_of(BUBBLE_HABITS, random), random.permutation(len(bubbles))
    count = random.integers(2, 4) if bubbles[0].several else 1
    chosen, other = [bubbles[at] for at in sorted(order[:count])], bubbles[order[-1]].box
    for at, bubble in enumerate(chosen if habit != "none" else ()):
        x, y, width, height = bubble.box
        if habit == "tick":
            stroke(page, [(x + 0.8, y + 1.4), (x + 2, y + height - 0.4), (x + width, y - 0.3)], random)
        else:
            is_faint = habit == "faint" and at == 0
            shade(
                page, bubble.box, random.uniform(0.2, 0.4) if is_faint else pencil * random.uniform(0.88, 1.1), random
            )
    if habit == "rubbed":
        shade(page, other, pencil * random.uniform(0.05, 0.35), random)
    if habit == "crossed" or (habit == "double" and count == 1):
        shade(page, other, pencil, random)
    if habit == "crossed":
        x, y, width, height = other
        for top, bottom in ((y - 1.5, y + height + 1.5), (y + height + 1.5, y - 1.5)):
            stroke(page, [(x - 0.5, top), (x + width + 0.5, bottom)], random)
    meant = "" if habit == "none" else "".join(bubble.option for bubble in chosen)
    return None if habit == "double" and count == 1 else meant, habit


def filled_sheets(
    layout: Layout, roster: list[str], lines: list[WrittenLine], random: Generator
) -> Iterator[list[tuple[np.ndarray, Truth]]]:
    """Each sheet's sides. A student's sheets are far apart in the pile."""
    blank, sides = printed_pages(layout), 1 + layout.two_sided
    pencils = dict(zip(roster, random.uniform(0.55, 0.9, len(roster)), strict=True))
    sheets = [(student, first) for student in roster for first in range(0, len(layout.pages), sides)]
    for student, first in (sheets[at] for at in random.permutation(len(sheets))):
        habit, sheet = habit_of(NUMBER_HABITS, random), []
        number = {"gap": student[:-3] + " " + student[-2:], "unknown": "9" + student[1:]}.get(habit, student)
        number = str(random.choice(roster)) if habit == "another's" else number
        for page in layout.pages[first : first + sides]:
            pixels, truth = duplicated(blank[page.number - 1], random), Truth(student)
            for digit in page.digits:
                if str(digit.digit) == number[digit.place - 1]:
                    shade(pixels, digit.box, pencils[student] * random.uniform(0.88, 1.1), random)
                elif habit == "rubbed" and digit.place == 10 and digit.digit == (int(number[-1]) + 1) % 10:
                    shade(pixels, digit.box, pencils[student] * random.uniform(0.05, 0.35), random)
            for asked in sorted({bubble.question for bubble in page.bubbles}):
                bubbles = [bubble for bubble in page.bubbles if bubble.question == asked]
                truth.choices[asked] = mark_choice(pixels, bubbles, pencils[student], random)
            for x, y, width, _height in (area.box for area in page.areas):
                for row in range(random.integers(1, 4)):
                    line = lines[random.integers(len(lines))]
                    write(pixels, line, x + random.uniform(2, 6), y + 8 + 10 * row, random.uniform(4.5, 6), width - 9)
            sheet.append((pixels, truth))
        yield sheet


def scanned_pile(
    layout: Layout, roster: list[str], lines: list[WrittenLine], random: Generator, truths: list[Truth]
) -> Iterator[PdfPage]:
    """One sheet in 100 is lost, two are fed twice, one is followed by another exam's, and ten are turned over."""
    foreign = printed_pages(plan_sheet([question(QuestionType.OPEN)], two_sided=layout.two_sided))
    for sheet in filled_sheets(layout, roster, lines, random):
        sides = sheet[:: -1 if random.random() < 0.1 else 1] * random.choice([0, 1, 2], p=[0.01, 0.97, 0.02])
        if random.random() < 0.01:
            sides += [(duplicated(page, random), Truth("")) for page in foreign]
        for pixels, truth in sides:
            truths.append(truth)
            jpeg = captured(pixels.copy(), random)
            size = tuple(side / SCALE for side in Image.open(io.BytesIO(jpeg)).size)
            yield size, [Layer(jpeg, (0, 0, *size))]


def measure_pages(lines: list[WrittenLine], sheets: int, seed: int) -> None:
    totals: Counter[str] = Counter()
    memory = []
    for at, (size, two_sided, written, share) in enumerate(PILES):
        kinds = [QuestionType.SINGLE] * 20 + [QuestionType.MULTIPLE] * 5 + [QuestionType.TRUE_FALSE] * 5
        layout = plan_sheet([*map(question, kinds + [QuestionType.OPEN] * written)], size=size, two_sided=two_sided)
        students = round(sheets * share * (1 + two_sided) / len(layout.pages))
        roster, truths, scans = [str(2024010001 + n) for n in range(students)], [], []
        with tempfile.TemporaryFile() as file:
            file.writelines(as_pdf(scanned_pile(layout, roster, lines, np.random.default_rng([seed, at]), truths)))
            started = time.process_time()
            with Pile(file) as pile:
                for index in range(len(pile)):
                    scans.append(Scan(index, 0, read_page(pile.picture(index), [layout])[0]))
                    memory += [psutil.Process().memory_info().rss // 2**20] if at == 0 else []
            print(f"{size}, two-sided {two_sided}: {(time.process_time() - started) / len(scans):.2f} s a page")
        count_pages(layout, roster, scans, truths, totals)
    for name, count in sorted(totals.items()):
        print(f"{name}: {count}")
    print(f"MB in use, first and last tenth: {max(memory[: len(memory) // 10])}, {max(memory[-len(memory) // 10 :])}")


def count_pages(
    layout: Layout, roster: list[str], scans: list[Scan], truths: list[Truth], totals: Counter[str]
) -> None:
    assembly = assemble(scans, [layout], roster)
    placed = {scan: paper.student for paper in assembly.papers for scan in paper.pages.values()}
    named = {scan for doubt in assembly.doubts for scan in doubt.scans}
    totals.update(f"doubts, {doubt.kind}" for doubt in assembly.doubts)
    totals["pages"] += len(scans)
    totals["pages placed"] += len(placed)
    totals["pages with the wrong student"] += sum(truths[scan].student != student for scan, student in placed.items())
    totals["pages dropped"] += len(scans) - len(placed.keys() | named)
    for scan, truth in zip(scans, truths, strict=True):
        totals["pages of this exam not recognised"] += bool(truth.student and scan.reading.problem)
        totals["boxes"] += len(scan.reading.writings)
        totals["boxes doubted without cause"] += sum(w.outside or w.hidden for w in scan.reading.writings)
        for choice in scan.reading.choices:
            meant, habit = truth.choices[choice.question]
            totals["answers"] += 1
            totals["answers asked about"] += bool(choice.doubt)
            totals["answers silently wrong"] += not choice.doubt and choice.text != meant
            if choice.doubt or choice.text != meant:
                totals[f"answers {habit}: {choice.doubt or 'silently wrong'}"] += 1


def fill_box(page: np.ndarray, box: Box, lines: list[WrittenLine], habit: str, random: Generator) -> None:
    left, top, room, height = box
    pitch = random.uniform(4.8, 6.2)
    for row, line in enumerate(lines):
        x, y = left + random.uniform(2, 5), top + 11 + 11 * row
        width, _height = write(page, line, x, y, pitch, room - 8)
        each, is_last = width / len(line.text), row == len(lines) - 1
        if habit.startswith("struck") and is_last:
            count = int(random.integers(2, min(9, len(line.text) + 1)))
            strike(page, x + random.uniform(0, width - each * count), y, count, each, habit.split()[1], random)
        if habit == "inserted" and is_last:
            at, words = x + width * random.uniform(0.3, 0.7), cut(lines[0], 3)
            write(page, words, at - 4, y - 5.3, 3.8, room)
            stroke(page, [(at - 1.2, y + 4.5), (at, y + 2), (at + 1.2, y + 4.5)], random)
    if habit == "outside":
        write(page, cut(lines[0], 6), left + random.uniform(40, 120), top + height + 3, 4.5, room)
    if habit == "diagram":
        x, y, side = left + random.uniform(10, 100), top + 29, random.uniform(12, 22)
        triangle = [(x, y + side), (x + side, y), (x + 2 * side, y + side), (x, y + side)]
        axes = [(x, y), (x, y + side), (x + 2 * side, y + side), (x, y + side), (x + 1.5 * side, y + 2)]
        stroke(page, [triangle, axes][random.integers(2)], random)


def strike(page: np.ndarray, x: float, y: float, count: int, each: float, style: str, random: Generator) -> None:
    """Through `count` characters, each `each` millimetres wide."""
    heights = {
        "once": [np.zeros(count + 1)],
        "twice": [np.full(count + 1, -0.6), np.full(count + 1, 0.6)],
        "aslant": [np.linspace(2, -2, count + 1)],
        "zigzag": [np.resize([1.7, -1.7], 4 * count)],
    }
    level = y + random.uniform(-0.7, 0.7)
    for path in heights[style]:
        across = np.linspace(x, x + each * count, len(path))
        stroke(page, list(zip(across, level + path + random.normal(0, 0.25, len(path)), strict=True)), random)


def cut(line: WrittenLine, count: int) -> WrittenLine:
    return WrittenLine(line.source, line.text[:count], line.pixels[:, : line.pixels.shape[1] * count // len(line.text)])


def errors(wanted: str, read: str) -> tuple[int, int]:
    """The edit distance and the length, in letters, digits and characters."""
    wanted, read = ("".join(filter(str.isalnum, fold(text, exact=True))) for text in (wanted, read))
    row = list(range(len(read) + 1))
    for count, letter in enumerate(wanted, 1):
        before, row = row, [count]
        for at, other in enumerate(read):
            row.append(min(before[at] + (letter != other), before[at + 1] + 1, row[at] + 1))
    return row[-1], len(wanted)


def measure_handwriting(lines: list[WrittenLine], sheets: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    layout = plan_sheet([question(QuestionType.OPEN)] * 3, lines={1: 6, 2: 6, 3: 6})
    [blank], sources = printed_pages(layout), sorted({line.source for line in lines})
    bare = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    found, wrong, seconds = defaultdict(Counter), defaultdict(lambda: np.zeros(2, int)), Counter()
    for sheet in range(sheets):
        pixels, boxes = duplicated(blank, random), []
        for at, area in enumerate(layout.pages[0].areas):
            habit, source = BOX_HABITS[(3 * sheet + at) % len(BOX_HABITS)], lines[random.integers(len(lines))].source
            pool = [line for line in lines if line.source == source]
            chosen = [pool[n] for n in random.permutation(len(pool))[: 2 if habit == "diagram" else 3]]
            fill_box(pixels, area.box, chosen, habit, random)
            boxes.append((habit, source, "".join(line.text for line in chosen)))
        picture, started = Image.open(io.BytesIO(captured(pixels, random))), time.process_time()
        reading, page = read_page(picture, [layout])
        page_seconds = time.process_time() - started
        for writing, (habit, source, text) in zip(reading.writings, boxes, strict=True):
            started = time.process_time()
            transcript = read_writing(page, writing)
            if sheet % 8 == 1:
                seconds["ours, with its share of the page"] += time.process_time() - started + page_seconds / 3
                picture, started = crop(page, writing.box), time.process_time()
                bare(picture)
                seconds["bare"] += time.process_time() - started
                seconds["boxes"] += 1
            elif sheet == 0:
                bare(crop(page, writing.box))
            kind = habit if habit != "plain" else "plain, random characters" if source == "chars" else "plain, prose"
            found[kind].update(
                [
                    "boxes",
                    *["flagged"] * bool(transcript.reasons),
                    *["flagged for its ink"] * bool(set(transcript.reasons) - {"unsure"}),
                    *map(str, transcript.reasons),
                ]
            )
            if habit == "plain":
                wrong[source] += errors(text, transcript.text)
    for kind, counts in sorted(found.items()):
        print(f"{kind}: {dict(counts)}")
    wrong["prose"] = sum(wrong[source] for source in sources if source != "chars")
    wrong["all"] = wrong["prose"] + wrong["chars"]
    for source, (count, length) in wrong.items():
        print(f"characters wrong, {source}: {count / max(length, 1):.1%} of {length}")
    print("CPU seconds:", {name: round(value, 1) for name, value in seconds.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["pages", "handwriting"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheets", type=int, default=300)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.offline"
    django.setup()
    measure = measure_pages if arguments.what == "pages" else measure_handwriting
    measure(load_lines(arguments.folder, tuning=arguments.tuning), arguments.sheets, seed=int(not arguments.tuning))
