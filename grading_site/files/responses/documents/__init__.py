"""A zip of students' documents, as the same responses that a sheet gives."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from django.utils.translation import gettext as _

from grading_site.files.limits import MAX_ANSWER_CHARS
from grading_site.files.notices import Notices
from grading_site.files.responses.documents.dividing import Divider
from grading_site.files.responses.documents.owners import find_owners, identity_lines, is_signature
from grading_site.files.responses.documents.unpacking import UNREAD, Document, is_partly_unread, placeholder
from grading_site.files.values import PaperQuestion, Response, Responses, UndividedAnswer

PROGRESS_STUDENTS = 50


@dataclass(frozen=True, kw_only=True)
class Matching:
    """What is known besides the files: the `roster`'s names by number, and the teacher's decisions.

    `owners` has a student's number by a file's key, or "" to leave it out. With `join`, several documents of one
    student are read as one. `paper_pictures` are digests: a student who copies the paper copies its pictures too.
    """

    roster: Mapping[str, str] = field(default_factory=dict)
    owners: Mapping[str, str] = field(default_factory=dict)
    join: bool = False
    paper_pictures: Collection[str] = ()


def read_documents(
    documents: Sequence[Document],
    questions: Sequence[PaperQuestion],
    matching: Matching,
    divisions: Mapping[str, Sequence[str]],
    progress: Callable[[int, int], None] | None = None,
) -> Responses:
    owners, notices = find_owners(documents, matching.roster, matching.owners, join=matching.join), Notices()
    copied = {*matching.paper_pictures, *(picture.digest for question in questions for picture in question.pictures)}
    texts = {student: _text(own, student.name, copied) for student, own in owners.documents.items() if own}
    divider = Divider(questions, texts.values())
    doubt = _("It has a picture, or something that could not be read.")
    answers, undivided = [], []
    for done, (student, text) in enumerate(texts.items()):
        if progress and done % PROGRESS_STUDENTS == 0:
            progress(done, len(texts))
        for document in owners.documents[student]:
            for note in document.doubts:
                notices.add(f"{document.path}: {note}")
        division = divider.divide(text)
        parts: Sequence[str] = division.texts
        key = sha256(f"{student.number}\n{len(questions)}\n{text}".encode(errors="replace")).hexdigest()[:16]
        if not text.replace(UNREAD, "").strip():
            parts = [text] * len(questions)
        elif division.doubts or divisions.get(key):
            undivided.append(
                UndividedAnswer(
                    key=key,
                    student=student.number,
                    name=student.name,
                    questions=tuple(range(1, len(questions) + 1)),
                    text=text,
                    suggestion=tuple(map(_within_limit, division.texts)),
                    doubts=tuple(sorted(at + 1 for at in division.doubts)),
                )
            )
            parts = divisions.get(key) or parts
        for position, part in enumerate(map(_within_limit, parts), 1):
            doubts = (doubt,) if is_partly_unread(part) else ()
            answers.append(
                Response(student=student.number, name=student.name, question=position, text=part, scan_doubts=doubts)
            )
    for position, count in Counter(answer.question for answer in answers if answer.scan_doubts).items():
        message = _("Answers with a picture, or something that could not be read, are left for you to mark: %d.")
        notices.add(message % count, position)
    return Responses(
        answers=tuple(answers), undivided=tuple(undivided), unmatched=tuple(owners.unmatched), warnings=notices.all()
    )


def _text(documents: Sequence[Document], name: str, paper_pictures: Collection[str]) -> str:
    """Without the student's name, which would show at the marking desk. Photos follow the documents."""
    texts = []
    for document in sorted(documents, key=lambda each: each.is_photo or bool(each.fault)):
        lines = document.text.split("\n")
        for line in identity_lines(document.text, name):
            lines.remove(line)
        texts.append(UNREAD if document.fault else "\n".join(line for line in lines if not is_signature(line, name)))
    text = "\n".join(texts)
    for digest in paper_pictures:
        text = text.replace(placeholder(digest), "")
    return text.strip()


def _within_limit(text: str) -> str:
    return text if len(text) <= MAX_ANSWER_CHARS else text[: MAX_ANSWER_CHARS - len(UNREAD)] + UNREAD
