"""How the paper differs from the one that a student knows. It is stored, so a student who was away is told too."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.utils.translation import gettext as _

from grading_site.attempts.models import Attempt
from grading_site.attempts.paper import QuestionSnapshot, Snapshot, StudentPaper, read_paper
from grading_site.attempts.shuffling import paper_for


@dataclass(frozen=True)
class Change:
    message: str
    anchor: str = ""
    """The id of the page's element that has changed."""


def unread_changes(attempt: Attempt, paper: StudentPaper) -> list[Change]:
    """For a page that shows this paper. The first one that the student is shown has none."""
    known, now = attempt.known_paper, paper.snapshot
    if known is None or known.keys() != now.keys():
        Attempt.with_set_aside.filter(pk=attempt.pk).update(known_paper=now)
        return []
    changes = [Change(_("The instructions have changed."))] if known["instructions"] != now["instructions"] else []
    return [
        *changes,
        *_section_changes(known, paper),
        *_material_changes(known, paper),
        *_question_changes(known["questions"], now["questions"]),
        *_renumbering(known["questions"], now["questions"]),
    ]


def acknowledge_changes(attempt: Attempt, version: str) -> None:
    """The student has read the changes up to this version of the paper. If there are more, they are all shown again."""
    paper = paper_for(attempt, read_paper(attempt.exam))
    if paper.version == version:
        Attempt.with_set_aside.filter(pk=attempt.pk).update(known_paper=paper.snapshot)


def _section_changes(known: Snapshot, paper: StudentPaper) -> Iterator[Change]:
    """A new section is announced through its questions, which are new or have moved."""
    for section in filter(None, (contents.section for contents in paper.structure)):
        now = paper.snapshot["sections"][str(section.pk)]
        was, anchor = known["sections"].get(str(section.pk), now), f"section-{section.pk}"
        if was["wording"] != now["wording"]:
            yield Change(_("The heading or instruction of “%(heading)s” has changed.") % {"heading": section}, anchor)
        if was["choose"] != now["choose"]:
            some = _("In “%(heading)s”, now answer %(count)s of the questions. Check which of your answers count.")
            message = some if section.choose else _("In “%(heading)s”, now answer every question.")
            yield Change(message % {"heading": section, "count": section.choose}, anchor)


def _material_changes(known: Snapshot, paper: StudentPaper) -> Iterator[Change]:
    first_labels = {str(question.material_id): question.full_label for question in reversed(paper.questions)}
    for pk, digest in paper.snapshot["materials"].items():
        if known["materials"].get(pk, digest) != digest:
            message = _("The material above question %(number)s has changed. Check your answers.")
            yield Change(message % {"number": first_labels[pk]}, f"material-{pk}")


def _question_changes(old: list[QuestionSnapshot], new: list[QuestionSnapshot]) -> Iterator[Change]:
    remaining = {question["id"]: question for question in old}
    # Questions that only shifted to make room for others have not moved.
    runs = SequenceMatcher(None, _ids(old), _ids(new), autojunk=False).get_matching_blocks()
    in_order = {question["id"] for start, _start, size in runs for question in old[start : start + size]}
    for now in new:
        anchor, numbers = f"question-{now['id']}", {"number": now["label"]}
        if (was := remaining.pop(now["id"], None)) is None:
            yield Change(_("Question %(number)s is new.") % numbers, anchor)
            continue
        numbers["was"] = was["label"]
        if now["id"] not in in_order and was["label"] != now["label"]:
            yield Change(_("Question %(was)s has moved, and is now question %(number)s.") % numbers, anchor)
        elif was["section"] != now["section"]:
            yield Change(_("Question %(number)s is now in another section.") % numbers, anchor)
        if was["content"] != now["content"]:
            yield Change(_("Question %(number)s has changed. Check your answer.") % numbers, anchor)
    for was in remaining.values():
        yield Change(_("What was question %(was)s has been removed.") % {"was": was["label"]})


def _renumbering(old: list[QuestionSnapshot], new: list[QuestionSnapshot]) -> list[Change]:
    """One note for all new labels, unless a question that came, went or moved accounts for them."""
    if _ids(old) == _ids(new):
        for was, now in zip(old, new, strict=True):
            if was["label"] != now["label"]:
                message = _("The numbering has changed: question %(was)s is now question %(number)s.")
                return [Change(message % {"was": was["label"], "number": now["label"]}, f"question-{now['id']}")]
    return []


def _ids(questions: list[QuestionSnapshot]) -> list[int]:
    return [question["id"] for question in questions]
