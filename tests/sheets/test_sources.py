"""Files of scans, and their limits."""

import io
import zipfile

import pytest
from PIL import Image

from grading_site.files.values import BadFile
from grading_site.sheets import pictures, sources
from grading_site.sheets.sources import Pile, count_pages


def saved(kind, *greys, mode="L"):
    first, *others = (Image.new(mode, (60, 80), grey) for grey in greys)
    first.save(data := io.BytesIO(), kind, **({"save_all": True, "append_images": others} if others else {}))
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_zips_pages_come_in_natural_order_and_a_bad_member_spoils_only_itself():
    members = {
        "扫描/10.PDF": saved("PDF", 40, 50),
        "扫描/2.tif": saved("TIFF", 20, 30),
        "扫描/1.jpg": saved("JPEG", 10),
    }
    members |= {
        "扫描/11.png": saved("PNG", (0, 0, 0, 0), mode="RGBA"),
        "扫描/12.png": saved("PNG", 60 * 257, mode="I;16"),
    }
    members |= {"扫描/13.heic": b"photo", "扫描/": b"", "__MACOSX/._1.jpg": b"x", "扫描/Thumbs.db": b"x"}
    with Pile(io.BytesIO(zipped(members))) as pile:
        assert len(pile) == 8
        greys = [pile.picture(at).getpixel((30, 30)) for at in (6, 5, 4, 0, 3, 2, 1)]
        assert greys == pytest.approx([60, 255, 50, 10, 40, 30, 20], abs=2)
        assert pile.name(7) == "扫描/13.heic"
        with pytest.raises(BadFile):
            pile.picture(7)


@pytest.mark.parametrize("data", [b"", b"%PDF-1.4 cut", b"PK\x03\x04 cut", "学号,答案".encode(), zipped({})], ids=len)
def test_a_damaged_file_is_refused(data):
    with pytest.raises(BadFile):
        count_pages(io.BytesIO(data))


def test_too_many_pages_bytes_or_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(sources, "MAX_PAGES", 2)
    monkeypatch.setattr(sources, "MAX_SCAN_BYTES", 2**20)
    monkeypatch.setattr(pictures, "MAX_PAGE_PIXELS", 1000)
    refused = {"2 pages": saved("PDF", 1, 2, 3), "1 MB": zipped({"a.png": bytes(2**21)}), "pixels": saved("PNG", 1)}
    for cause, data in refused.items():
        with pytest.raises(BadFile, match=cause):
            count_pages(io.BytesIO(data))
    with Pile(io.BytesIO(saved("PDF", 1))) as pile, pytest.raises(BadFile, match="pixels"):
        pile.picture(0)
