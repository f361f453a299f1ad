"""Rich text as a spreadsheet's cell shows it, and a teacher's edit of that cell carried back into the rich text."""

import re
from difflib import SequenceMatcher
from html import escape, unescape
from itertools import takewhile
from operator import eq

from grading_site import richtext
from grading_site.files.formatting import with_pictures
from grading_site.files.lines import plain
from grading_site.files.writing import MAX_CELL_CHARS

# A text that has less than this in common with the old one is a new text, not an edit.
MIN_SIMILARITY = 0.5
MAX_COMPARED_CHARS = 5_000

_FORMULA = r"<math\b.*?</math>"
_LATEX = re.compile(r"<annotation\b[^>]*>(.*?)</annotation>")
_BLOCK = r"(?:p|table|tbody|tr|td|th|ul|ol|li|pre)\b"
# A break between lines or cells, a picture, or one character or formula with the marks that start and end at it.
_PIECE = re.compile(
    rf"""(?P<end>(?:</?{_BLOCK}[^>]*>|<br>)+) | <img[^>]*>
      | (?:<(?!/|math|img|br|{_BLOCK})[^>]*>)* (?P<text>{_FORMULA}|&\#?\w+;|[^<]) (?:</(?!{_BLOCK})[^>]*>)*
      | <[^>]*>""",
    re.VERBOSE | re.DOTALL,
)


def cell_text(html: str) -> str:
    """The plain text, with each formula as LaTeX between dollar signs where it has any."""

    def as_typed(formula: re.Match[str]) -> str:
        dollars = "$$" if formula[0].startswith('<math display="block"') else "$"
        return f"{dollars}{latex[1]}{dollars}" if (latex := _LATEX.search(formula[0])) else formula[0]

    return richtext.to_text(re.sub(_FORMULA, as_typed, html, flags=re.DOTALL))[:MAX_CELL_CHARS]


def comparable(text: str) -> str:
    """Without the blank lines and outer spaces that saving a spreadsheet may change."""
    return re.sub(r"(?<!\s)\s*\n", "\n", plain(text))


def is_similar(old: str, new: str) -> bool:
    return SequenceMatcher(None, old[:2000], new[:2000]).ratio() >= MIN_SIMILARITY


def edited(html: str, text: str) -> tuple[str, bool]:
    """`html` changed to say `text`, and whether formatting had to be dropped for that. Pictures are always kept."""
    old, new = comparable(cell_text(html)), comparable(text)
    if old == new:
        return html, False
    if not richtext.is_plain(html) and is_similar(old, new):
        patched = _patched(html, new)
        if comparable(cell_text(patched)).split() == new.split():
            return patched, False
    # Where the dollar signs were only dollar signs, they still are.
    fresh = richtext.from_text(text, math="rt-dollar" not in html or "<math" in html)
    had_formatting = not richtext.is_plain(re.sub(f"{_FORMULA}|<img[^>]*>", "", html, flags=re.DOTALL))
    return with_pictures(fresh, richtext.picture_digests(html)), had_formatting


def _patched(html: str, text: str) -> str:
    """Delete and insert characters between the tags. The result may be wrong, as for a new row in a table."""
    pieces = list(_PIECE.finditer(html))
    places = [place for place, piece in enumerate(pieces) if piece["end"] or piece["text"]]
    old = [_shown(pieces[place]) for place in places]
    formulas = sorted((each for each in set(old) if len(each) > 1), key=len, reverse=True)
    new = re.findall("|".join([*map(re.escape, formulas), "."]), re.sub(r"[\n\t]+", "\n", f"\n{text}\n"), re.DOTALL)
    written = [piece[0] for piece in pieces]
    for start, end, added in _changes(old, new):
        inserted = escape("".join(added), quote=False).replace("\n", "<br>")
        for place in places[start:end]:
            if deleted := pieces[place]["text"]:
                at = pieces[place].start("text") - pieces[place].start()
                written[place] = written[place][:at] + inserted + written[place][at + len(deleted) :]
                inserted = ""
            else:
                written[place] = written[place].replace("<br>", "")
        written[places[max(start - 1, 0)]] += inserted
    return richtext.clean(re.sub("<br>(?=</p>|$)|<p></p>", "", richtext.clean("".join(written))))


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    """Each stretch of `old` to replace, and with what. Empty if the edits lie too far apart to compare quickly."""
    start = _common_length(old, new)
    tail = _common_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    if max(len(old), len(new)) > MAX_COMPARED_CHARS:
        return []
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(start + i, start + j, new[k:m]) for step, i, j, k, m in steps if step != "equal"]


def _common_length(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _shown(piece: re.Match[str]) -> str:
    if piece["end"] or piece["text"] in "\n\t":
        return "\n"
    return cell_text(piece[0]) if piece["text"].startswith("<") or "<su" in piece[0] else unescape(piece["text"])
