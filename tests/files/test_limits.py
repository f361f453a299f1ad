"""Refusals, through the command line and with its memory capped."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.files.making import DRAWING, docx, paragraph, png, unzipped, xlsx, zipped

MEMORY_CAP = 1536 * 2**20
MEGABYTE = 2**20
# One process reads every file, since starting takes longer than refusing.
READ_ALL = f"""
import json, sys
from pathlib import Path
from click.testing import CliRunner
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
import django
django.setup()
from django.utils import translation
translation.activate("en")
from grading_site.cli.inspect import inspect
paths = sorted(Path(sys.argv[1]).iterdir())
print(json.dumps({{p.stem: repr(CliRunner().invoke(inspect, [p.suffix[1:], str(p)]).exception) for p in paths}}))
"""


def with_part(data, name, change):
    members = unzipped(data)
    return zipped(members | {name: change(members[name])})


def understated(data, name):
    """The zip directory says that a member is tiny."""
    size = zipfile.ZipFile(io.BytesIO(data)).getinfo(name).file_size
    return data.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))


def far_cell():
    return xlsx("学号|姓名\n1|张三", change=lambda sheet: sheet.cell(1_048_576, 16_384, "远"))


def encrypted():
    """Office keeps an encrypted file as a stream in a compound file."""
    data = Path(__file__).with_name("saved").joinpath("roster.xls").read_bytes()
    return data.replace("Workbook".encode("utf-16-le") + bytes(16), "EncryptedPackage".encode("utf-16-le"))


def html(rows):
    return f"<html><table><tr><td>学号<td>姓名{rows}</table></html>"


def nested(tag, depth):
    return f"<{tag}>" * depth + f"</{tag}>" * depth


LAUGHS = '<!DOCTYPE quiz [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;&a;">]><quiz><question>&b;</question></quiz>'
REFUSED = {
    "empty.paper": (lambda: b" \n", "is empty"),
    "too large.roster": (lambda: b"1" * (20 * MEGABYTE + 1), "at most 20 MB"),
    "a pdf.paper": (lambda: b"%PDF-1.7", "damaged"),
    "a picture.roster": (png, "is a scan"),
    "another archive.paper": (lambda: zipped({"ppt/slides.xml": ""}), "kind of file"),
    "binary noise.paper": (lambda: bytes(range(256)) * 4, "not a text file"),
    "encrypted.roster": (encrypted, "password"),
    "truncated.paper": (lambda: docx("1.甲？")[:-40], "damaged"),
    "a zip bomb.paper": (lambda: docx(image=bytes(201 * MEGABYTE)), "unpacks to more"),
    "a lying zip.paper": (lambda: understated(docx(image=bytes(201 * MEGABYTE)), "word/media/image1.png"), "damaged"),
    "a far cell.roster": (far_cell, "too large"),
    "too many rows.roster": (lambda: "学号,姓名\n" + "1,a\n" * 201_000, "at most 200000 rows"),
    "too many columns.roster": (lambda: "学号,姓名" + "," * (19 * MEGABYTE), "too large"),
    "a huge colspan.roster": (lambda: html("<tr><td colspan=999999999>"), "too large"),
    "many wide spans.roster": (lambda: html("<tr><td colspan=1999>" * 10_000), "too large"),
    "a long text spanning rows.roster": (
        lambda: html(f"<tr><td rowspan=9999>{'长' * 10**6}" + "<tr>" * 9999),
        "too large",
    ),
    "millions of tags.roster": (lambda: html("<b></b>" * 2_100_000), "tags"),
    "deep html.roster": (lambda: html(f"<tr><td>{nested('div', 5000)}"), "nested too deeply"),
    "deep xml.paper": (lambda: docx(nested("w:sdt", 5000)), "nested too deeply"),
    "entities.paper": (lambda: LAUGHS, "entities"),
    "entities in a document.paper": (lambda: with_part(docx(), "word/document.xml", lambda _: LAUGHS), "entities"),
    "too many paragraphs.paper": (lambda: docx("<w:p/>" * 500_000), "at most 20000 lines"),
    "too many questions.paper": (
        lambda: "".join(f"{n}.甲？\n答：一\n" for n in range(1, 1002)),
        "at most 1000 questions",
    ),
    "a long line.paper": (lambda: "1." + "_ (" * 100_000, "a line at most 10000"),
    "a long answer.paper": (lambda: "1.甲？\n答：" + "长答案\n" * 3000, "more than 10000 characters"),
    "one picture many times.paper": (lambda: docx(paragraph("1.甲？", DRAWING * 5000)), "at most 1000 pictures"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refused")
    for name, (make, _cause) in REFUSED.items():
        made = make()
        (folder / name).write_bytes(made.encode() if isinstance(made, str) else made)
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "grading_site.settings.offline", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", READ_ALL, folder], capture_output=True, check=True, env=environment)
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused_with_the_cause(outcomes, name):
    outcome = outcomes[Path(name).stem]

    assert outcome.startswith("BadFile(")
    assert REFUSED[name][1] in outcome
