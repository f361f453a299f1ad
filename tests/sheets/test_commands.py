"""From `caifen sheet` to `caifen grade`, filling the printed PDF by its JSON alone."""

import csv
import json

import pytest
from PIL import Image

from grading_site.sheets.pictures import SCALE
from grading_site.sheets.sources import Pile
from tests.serving import caifen
from tests.sheets.filling import as_pdf, shade, stroke, write

PAPER = """题号,题型,题干,选项A,选项B,参考答案,分值
1,单选题,细胞的控制中心是,细胞核,细胞膜,A,2
2,填空题,基因表达包括____和____。,,,转录；翻译,2
3,简答题,植物的根有哪些功能？,,,吸收水分；固定植株。,4
"""


def run(folder, *arguments):
    done = caifen(folder / "unused", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.csv").write_text(PAPER, "utf-8")
    [page] = run(folder, "sheet", folder / "paper.csv", "-o", folder / "sheet.pdf", "--digits", 4)["pages"]
    with Pile(folder / "sheet.pdf") as pile:
        printed = pile.picture(0).resize((210 * SCALE, 297 * SCALE), Image.Resampling.LANCZOS)

    def filled(number, options, *texts):
        picture = printed.copy()
        marked = [each for each in page["digits"] if number[each["place"] - 1] == str(each["digit"])]
        for each in marked + [each for each in page["bubbles"] if each["option"] in options]:
            shade(picture, each["box"])
        for area, text in zip(page["areas"], texts, strict=False):
            write(picture, text, area["box"][0] + 3, area["box"][1] + 3)
        return picture

    drawn, (x, y, *_) = filled("0012", "AB"), page["areas"][-1]["box"]
    stroke(drawn, (x + 10, y + 5), (x + 10, y + 35), (x + 60, y + 35), (x + 10, y + 5))
    pages = [
        filled("0011", "A", "转录", "翻译", "吸收水分，固定植株").rotate(180),
        drawn,
        filled("00 3", "A"),
        filled("0014", ""),
    ]
    (folder / "scans.pdf").write_bytes(as_pdf(pages))
    return folder


def test_scans_are_graded_and_what_is_unsure_is_flagged_with_no_zero(folder, resources):
    rows = run(folder, "grade", folder / "paper.csv", folder / "scans.pdf", "--quick", "-o", folder / "grades.csv")
    graded = {(row["student"], row["question"]): (row["score"], "handwriting" in row["doubts"]) for row in rows}
    assert [graded["0011", question] for question in (1, 2, 3)] == [(2, False), (2, False), (4, False)]
    assert [graded["0012", question] for question in (1, 2, 3)] == [(None, True), (0, False), (None, True)]
    assert {row["student"] for row in rows} == {"0011", "0012", "? scans.pdf, page 3"}
    assert all(row["needs_review"] for row in rows if row["score"] is None)

    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = list(csv.reader(file))
    next(row for row in cells if row[:2] == ["0012", "1"])[3] = "2"
    with (folder / "marked.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(cells)
    rows = run(folder, "grade", folder / "paper.csv", folder / "marked.csv", "--quick")
    assert [row["score"] for row in rows] == [2 if at == ("0012", 1) else score for at, (score, _) in graded.items()]
    assert all(row["needs_review"] for row in rows if row["score"] is None)


def test_inspecting_names_each_doubt_and_refuses_another_papers_scans(folder):
    read = run(folder, "inspect", "scans", folder / "scans.pdf", "--paper", folder / "paper.csv", "--digits", 4)
    firsts = [(each["student"], each["unsure"], each["reasons"]) for each in read["answers"] if each["question"] == 1]
    assert firsts == [("0011", False, []), ("0012", True, ["double"]), (None, True, ["no_number"])]
    assert read["answers"][1]["text"] == "转录\n翻译"
    assert "0014 answered nothing, and is taken as absent." in read["warnings"]
    (folder / "other.csv").write_text(PAPER.replace("根", "茎"), "utf-8")
    done = caifen(folder / "unused", "inspect", "scans", folder / "scans.pdf", "--paper", folder / "other.csv")
    assert done.returncode and "another answer sheet" in done.stderr
