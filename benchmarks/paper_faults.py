"""What pens, duplicators, scanners and phones do to an answer sheet. Pages are float arrays, 0 black and 1 white."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from grading_site.sheets.layout import Box
from grading_site.sheets.pictures import SCALE


@dataclass(frozen=True)
class WrittenLine:
    source: str
    text: str
    pixels: np.ndarray


def load_lines(folder: Path, *, tuning: bool) -> list[WrittenLine]:
    """Every other line is for tuning. Each is put on white paper, and keeps any ruled line that it was written on."""
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    lines = []
    for row in rows[not tuning :: 2]:
        grey = np.asarray(Image.open(folder / row["file"]).convert("L"), np.float32)
        paper = cv2.blur(cv2.dilate(cv2.blur(grey, (3, 3)), np.ones((15, 15))), (15, 15))
        lines.append(WrittenLine(row["file"].split("_")[0], row["text"], (grey / paper / 0.96).clip(0, 1)))
    return lines


def write(page: np.ndarray, line: WrittenLine, x: float, y: float, pitch: float, room: float) -> tuple[float, float]:
    """With `pitch` millimetres to a character if there is `room`, and centred on `y`. Gives its width and height."""
    width = min(pitch * len(line.text), room)
    zoom = width * SCALE / line.pixels.shape[1]
    pixels = cv2.resize(line.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    left, top = round(x * SCALE), round(y * SCALE - len(pixels) / 2)
    page[top : top + pixels.shape[0], left : left + pixels.shape[1]] *= pixels
    return width, len(pixels) / SCALE


def stroke(page: np.ndarray, points: list[tuple[float, float]], random: Generator) -> None:
    """A pen's line through the points, a little unsteady."""
    steps = np.linspace(0, len(points) - 1, 6 * len(points))
    path = np.stack([np.interp(steps, range(len(points)), side) for side in np.array(points).T], axis=1)
    path = ((path + random.normal(0, 0.08, path.shape)) * SCALE).round().astype(np.int32)
    cv2.polylines(page, [path], False, random.uniform(0.1, 0.4), int(random.integers(1, 3)) + 1)


def shade(page: np.ndarray, box: Box, darkness: float, random: Generator) -> None:
    """A grainy pencil mark, somewhat off centre, and smaller or larger than the bubble."""
    x, y, width, height = np.array(box) * SCALE
    left, top = round(x - SCALE), round(y - SCALE)
    patch = page[top : top + round(height + 2 * SCALE), left : left + round(width + 2 * SCALE)]
    rows, columns = np.indices(patch.shape)
    across = (columns - patch.shape[1] / 2 - random.normal(0, 1.5)) / (width / 2 * random.uniform(0.8, 1.15))
    down = (rows - patch.shape[0] / 2 - random.normal(0, 1.2)) / (height / 2 * random.uniform(0.8, 1.2))
    grain = random.normal(1, 0.2, patch.shape)
    patch *= 1 - ((abs(across) ** 3 + abs(down) ** 3 < 1) * darkness * grain).clip(0, 0.95)


def duplicated(printed: Image.Image, random: Generator) -> np.ndarray:
    """With its ink spread or starved, and specks."""
    ink = cv2.GaussianBlur(1 - np.asarray(printed, np.float32) / 255, (0, 0), 0.7) * random.uniform(0.85, 1.9)
    page = 1 - ink.clip(0, 1) * random.uniform(0.7, 0.95)
    for x, y in random.uniform(0, page.shape[::-1], (60, 2)).astype(int).tolist():
        cv2.circle(page, (x, y), int(random.integers(1, 3)), 0.3, -1)
    return page


def captured(page: np.ndarray, random: Generator) -> bytes:
    """A JPEG of it, scanned or photographed, any way up. One in twenty has lost a corner."""
    height, width = page.shape
    if random.random() < 0.05:
        page[slice(0, 150) if random.random() < 0.5 else slice(-150, None), :150] = 1
    by_phone = random.random() < 0.5
    zoom = random.uniform(1900, 2600) / max(page.shape) if by_phone else random.choice([150, 200, 300]) / 25.4 / SCALE
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    angle = np.radians(random.uniform(-8, 8) if by_phone else random.uniform(-3, 3))
    moved = corners @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = (moved + by_phone * random.uniform(-0.06, 0.06, (4, 2)) * width) * zoom
    moved -= moved.min(axis=0) - 20
    size = (moved.max(axis=0) + 20).astype(int).tolist()
    if by_phone:
        page = _curled(page, random)
    transform = cv2.getPerspectiveTransform(corners, np.float32(moved))
    picture = cv2.warpPerspective(page, transform, size, borderValue=random.uniform(0.2, 0.7) if by_phone else 1)
    if by_phone:
        picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 1.0)) * _light(size, random)
    picture += random.standard_normal(picture.shape, np.float32) * random.uniform(0.005, 0.025)
    grey = np.rot90((picture * 250).clip(0, 255).astype(np.uint8), random.choice([0, 0, 2, 2, 1, 3]))
    return cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 85))])[1].tobytes()


def _curled(page: np.ndarray, random: Generator) -> np.ndarray:
    """Its middle is out of place by up to 1.5 mm each way."""
    bulge = np.outer(np.sin(np.linspace(0.3, 2.8, 16)), np.sin(np.linspace(0.3, 2.8, 16)))
    moves = cv2.resize(np.float32(bulge[..., None] * random.uniform(-1.5, 1.5, 2) * SCALE), page.shape[::-1])
    return cv2.remap(page, moves, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, borderValue=1)


def _light(size: list[int], random: Generator) -> np.ndarray:
    """Falling off across the page, with a shadow such as the phone's own."""
    shadow = np.ones((200, 200), np.float32)
    cv2.fillConvexPoly(shadow, random.integers(-50, 250, (3, 2)).astype(np.int32), random.uniform(0.55, 0.9))
    slope = cv2.resize(np.float32(random.uniform(0.65, 1, (2, 2))), (200, 200))
    return cv2.resize(cv2.GaussianBlur(shadow, (0, 0), random.uniform(0.7, 5)) * slope, size)
