"""An answer's handwriting as pages show it, with the evidence marked where its words were written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from grading_site.grading.evidence import Evidence, ShownPoint
from grading_site.scans.models import Clip, Handwriting
from grading_site.scans.transcripts import shown_clips
from grading_site.sheets.values import Box


@dataclass(frozen=True)
class Highlight:
    """`box` is in fractions of the picture."""

    box: Box
    point: ShownPoint

    @property
    def style(self) -> str:
        return "left:{:.2%};top:{:.2%};width:{:.2%};height:{:.2%}".format(*self.box)


@dataclass(frozen=True)
class Picture:
    clip: Clip
    highlights: list[Highlight] = field(default_factory=list)

    @property
    def style(self) -> str:
        """A box has its place on the page before it has loaded, so that nothing jumps under the teacher's hand."""
        return "--width:{2:.1f};--height:{3:.1f}".format(*self.clip.box) if self.clip.box else ""


@dataclass(frozen=True)
class Written:
    handwriting: Handwriting
    clips: list[Clip]

    def pictures(self, evidence: Evidence | None) -> list[Picture]:
        pictures = [Picture(clip) for clip in self.clips]
        transcripts = [clip.transcript for clip in self.clips]
        # For each character that was read: its clip, and its offset there.
        places = [(at, offset) for at, each in enumerate(transcripts) for offset in range(len(each.text) + 1)]
        read = "".join(f"{each.text}\n" for each in transcripts)
        for point, indexes in _evidence_in(read, evidence) if evidence else ():
            offsets = defaultdict(list)
            for at, offset in (places[index] for index in indexes):
                offsets[at].append(offset)
            for at, found in offsets.items():
                boxes = transcripts[at].marks(found[0], found[-1] + 1)
                pictures[at].highlights.extend(Highlight(box, point) for box in boxes)
        return pictures


def written_answers(**filters: Any) -> dict[int, Written]:
    """By answer id, for the answers that `filters` on `Handwriting` select."""
    found = {each.pk: Written(each, []) for each in Handwriting.objects.filter(**filters)}
    if found:
        for clip in shown_clips().filter(answer__in=Handwriting.objects.filter(**filters).values("pk")):
            found[clip.answer_id].clips.append(clip)
    return found


def _evidence_in(read: str, evidence: Evidence) -> Iterator[tuple[ShownPoint, list[int]]]:
    """Each marked piece's offsets in the text as it was read, which a teacher may have corrected since."""
    text, source = "".join(piece.text for piece in evidence.pieces), dict[int, int]()
    for _tag, start, end, read_start, read_end in SequenceMatcher(None, text, read, autojunk=False).get_opcodes():
        source |= dict(zip(range(start, end), range(read_start, read_end), strict=False))
    start = 0
    for piece in evidence.pieces:
        if piece.point:
            yield piece.point, [source[at] for at in range(start, start + len(piece.text)) if at in source]
        start += len(piece.text)
