"""Sections, materials and labels, from the cells that a table's questions share."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from django.utils.translation import gettext as _

from grading_site import richtext
from grading_site.files.cell_text import cell_text, comparable, is_similar
from grading_site.files.formatting import with_pictures
from grading_site.files.notices import Notices
from grading_site.files.papers.drafts import Draft
from grading_site.files.papers.exported import Exported, edited_html
from grading_site.files.papers.prose.points import share_out
from grading_site.files.papers.prose.sections import name_of, section_of
from grading_site.files.values import Picture, Section
from grading_site.outline import split_label

_DITTO = ("同上", "同上题", "同前", "〃", "ditto", "same as above")
_NONE = ("无", "-", "—", "/", "none")
_RANGE = re.compile(r"(?:完成|回答)[^\d。]{0,4}\d{1,4}\s*[-~～—－至到、]\s*(\d{1,4})\s*小?题")


@dataclass
class Entry:
    """A question's row. `stands_above` says that the material had a row of its own, with `pictures` beside it."""

    draft: Draft = field(default_factory=Draft)
    heading: str = ""
    instruction: str = ""
    choose: int | None = None
    material: str = ""
    stands_above: bool = False
    pictures: list[Picture] = field(default_factory=list)
    exported: Exported | None = None

    @property
    def number(self) -> str:
        return split_label(self.draft.label)[0]

    @property
    def is_part(self) -> bool:
        return bool(split_label(self.draft.label)[1])


def label_of(text: str, main: str, previous: str) -> str:
    """21(2) as 21（2）. A bare (2) goes on from `previous`, and `main` is the number in a column of its own."""
    label = "".join(char if "①" <= char <= "⑳" else unicodedata.normalize("NFKC", char) for char in text)
    label = re.sub(r"^第?\s*(\d+)\s*[题.、]?\s*(?=[(①-⑳])", r"\1", label).replace("(", "（").replace(")", "）")
    if main and split_label(label)[0] != main:
        return main + (f"（{label}）" if label.isdecimal() else label)
    number, part = split_label(previous)
    return number + label if part and re.fullmatch(r"（\d+）", label) else label


def arrange(entries: list[Entry], notices: Notices) -> list[Draft]:
    """The drafts in the paper's order, each with its section, its material and any points from its heading."""
    if any(entry.exported for entry in entries):
        entries = _regrouped(entries, notices)
    for heading, grouped in groupby(entries, lambda entry: entry.heading):
        members = list(grouped)
        section = _section(heading, members) if heading else None
        _share_materials(members)
        drafts = [entry.draft for entry in members]
        for entry in members:
            entry.draft.section = section
            if entry.exported:
                entry.exported.finish(entry.draft)
        # Where only some questions are answered, a total in the heading is not the sum of them all.
        has_points = all(draft.points for draft in drafts)
        if section and not (has_points and (section.choose or all(draft.finished for draft in drafts))):
            share_out(f"{heading} {section.instruction}", name_of(heading), drafts, notices)
    return [entry.draft for entry in entries]


def _regrouped(entries: list[Entry], notices: Notices) -> list[Entry]:
    """Sorting an export scatters its sections, materials and parts. Each comes together where it first appears."""
    first: dict[object, int] = {}

    def place(row: int) -> tuple[object, ...]:
        entry = entries[row]
        material = entry.exported.material if entry.exported else ""
        main = entry.number if entry.is_part else row
        holders = [entry.heading, (entry.heading, material or main), (entry.heading, material, main)]
        return *(first.setdefault(holder, row) for holder in holders), len(entry.draft.label), entry.draft.label

    order = sorted(range(len(entries)), key=place)
    if order != sorted(order) and not _is_in_order(entries):
        notices.add(_("Rows were moved together, so that each section, material and question is in one place."))
        return [entries[row] for row in order]
    return entries


def _is_in_order(entries: Sequence[Entry]) -> bool:
    """As exported, although a paper may itself come back to a heading or a material."""
    places = [entry.exported.position for entry in entries if entry.exported]
    return places == sorted(places)


def _section(heading: str, members: Sequence[Entry]) -> Section:
    """A cell that differs from what was exported, or else the first that is filled, speaks for the whole section."""
    unset = Section(heading="")
    pairs = [(entry, (entry.exported and entry.exported.section) or unset) for entry in members]
    old = next((was for _entry, was in pairs if was.heading == heading), pairs[0][1])
    # A row that was moved here from another section says nothing about this one.
    own = [(entry, was) for entry, was in pairs if was in (old, unset)]
    typed = (entry.instruction for entry, was in own if comparable(entry.instruction) != comparable(was.instruction))
    instruction = next(typed, old.instruction)
    choose = next((entry.choose for entry, was in own if entry.choose != was.choose), old.choose)
    if (heading, instruction) == (old.heading, old.instruction):
        return replace(old, choose=choose)
    stated = section_of(heading, instruction)
    return replace(stated, choose=choose or stated.choose)


def _share_materials(members: Sequence[Entry]) -> None:
    known = _exported_materials(members)
    # Where materials are repeated or merged, an empty cell means that there is none.
    is_repeated = any(entry.exported for entry in members) or any(
        below.material and below.material in (above.material, *_DITTO) for above, below in pairwise(members)
    )
    owner: Entry | None = None
    for entry in members:
        draft, text = entry.draft, entry.material
        old = entry.exported.material if entry.exported else ""
        if owner and (text.lower() in _DITTO or not text) and (old, comparable(text)) not in known:
            if text or _covers(owner, entry, is_repeated):
                draft.material = owner.draft.material
                draft.pictures += owner.pictures
            else:
                owner = None
        elif text.lower() in _NONE and (old, comparable(text)) not in known:
            owner = None
        else:
            html = known.get((old, comparable(text))) or richtext.from_text(text, math=True)
            draft.material = with_pictures(html, [picture.digest for picture in entry.pictures])
            draft.pictures += entry.pictures
            owner = entry if draft.material else None


def _exported_materials(members: Sequence[Entry]) -> dict[tuple[str, str], str]:
    """Rich text, by the exported material and the cell's text. A small edit in one row holds for all that share it."""
    known: dict[tuple[str, str], str] = {}
    for entry in members:
        if not (old := entry.exported.material if entry.exported else ""):
            continue
        was, now = comparable(cell_text(old)), comparable(entry.material)
        if now != was and is_similar(was, now) and (old, now) not in known:
            known[old, now] = known[old, was] = edited_html(old, entry.material, entry.draft)
        known.setdefault((old, was), old)
    return {("", text): html for (_old, text), html in known.items() if text} | known


def _covers(owner: Entry, entry: Entry, is_repeated: bool) -> bool:
    """Whether a material that is given once, in `owner`'s row, is this later question's too."""
    if entry.is_part and entry.number == owner.number:
        return True
    if (named := _RANGE.search(owner.material)) and entry.number.isdecimal() and not entry.exported:
        return int(entry.number[:9]) <= int(named[1])
    if is_repeated or owner.is_part or entry.is_part or not (owner.stands_above or entry.heading):
        return False
    if not owner.stands_above:
        entry.draft.doubts.append(_("It was taken to share the material above. If it does not, write 无 under 材料."))
    return True
