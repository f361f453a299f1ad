"""Whose each document is, by the number or name in its path or at its top. What is not sure is never guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from posixpath import commonpath, dirname, splitext

from django.utils.translation import gettext as _

from grading_site.files.notices import excerpt
from grading_site.files.responses.documents.unpacking import Document
from grading_site.files.responses.labels import HAN_NUMBERS
from grading_site.files.students import MAX_NUMBER_CHARS
from grading_site.files.text import half_width
from grading_site.files.values import RosterEntry, UnmatchedFile

TOP_LINES = 15
SHORT_LINE = 80
MAX_CANDIDATES = 10
# With fewer, a number is as likely to count the homework or the class.
NUMBER_DIGITS = 4
# A word in this many paths names the course, the class or the date.
COMMON = 3

_FIELD = r"(?:学生)?(?:学\s*号|姓\s*名)|班\s*级|专\s*业|院\s*系|学\s*院|答题人|student (?:id|number)|name"
_LABELLED = re.compile(rf"(?:^|\s)(?:{_FIELD})\s*[:\t]|(?:^|\t)\s*(?:{_FIELD})\s*$")
_ANSWER = re.compile(r"^\s*(?:[(第]?[\d一二三四五六七八九十]{1,2}[.、)题]|答案?:)|[。?]")
_UNLABELLED = re.compile(r"[\W_]*(?:[一-鿿]{2,4}[\W_]*[a-z]*\d{6,}|[a-z]*\d{6,}[\W_]*[一-鿿]{2,4})[\W_]*")
_NOT_A_NAME = re.compile(
    rf"{_FIELD}|第[\d一二三四五六七八九十]+[次章节周讲]|(?:作业|实验|练习|homework|hw)(?: ?\d\d?(?!\d))?"
    r"|\d+[班级]|\(\d\)|报告|答案|附件|副本|同学|的|最终版|修改版|新建|文档"
)
_NUMBER = re.compile(r"[a-z]*\d+[a-z]?(?![a-z])")
_HAN = re.compile("[一-鿿·]+")


@dataclass(frozen=True)
class Owners:
    """Each student's documents, and the files that are put to the teacher, whether or not they have decided."""

    documents: dict[RosterEntry, list[Document]]
    unmatched: list[UnmatchedFile]


def identity_lines(text: str, name: str = "") -> list[str]:
    """The lines at the top that give the student's number, name or class. A table has them under its headings.

    Once an answer has begun, such a line may be a part of it, so it must also have the student's `name`.
    """
    lines = [line for line in text.split("\n") if line.strip()][:TOP_LINES]
    found, begun = [], False
    for above, line in pairwise(["", *map(str, lines)]):
        words, headings = half_width(line).lower(), half_width(above).lower().split("\t")
        is_below = len(headings) > 1 and all(_LABELLED.search(each) for each in headings[:2])
        if len(line) > SHORT_LINE or not (is_below or _LABELLED.search(words) or _UNLABELLED.fullmatch(words)):
            begun = begun or bool(_ANSWER.search(words))
        elif not (begun or _ANSWER.search(words)) or (name and name in line):
            found.append(line)
    return found


def is_signature(line: str, name: str) -> bool:
    """The student's name with little else, anywhere in their document."""
    words = half_width(line).casefold()
    rest = re.sub(rf"[\W\d_]|by|[{HAN_NUMBERS}初高年级班号]", "", _words(words).replace(name.casefold(), "", 1))
    return len(name) > 1 and name.casefold() in words and not rest and not _ANSWER.search(words)


def find_owners(
    documents: Sequence[Document], roster: Mapping[str, str], decided: Mapping[str, str], *, join: bool
) -> Owners:
    """`roster` has names by number, and may be empty. `decided` has a number by a file's key, or "" to leave it out.

    With `join`, several documents that are surely one student's are all theirs.
    """
    matcher = _Matcher(documents, roster)
    matches = {document.key: matcher.match(document) for document in documents}
    own = defaultdict(set)
    for document in documents:
        if not (document.is_photo or document.fault or matches[document.key][1]):
            own[matches[document.key][0][0].number].add(document.digest)
    owners, students = Owners(defaultdict(list), []), dict[str, RosterEntry]()
    for document in documents:
        candidates, doubt = matches[document.key]
        shared = not (doubt or document.is_photo or document.fault) and len(own[candidates[0].number]) > 1
        owner = None if doubt or document.fault or (shared and not join) else candidates[0]
        if reason := document.fault or doubt or (shared and _("This student has more than one document.")):
            owners.unmatched.append(
                UnmatchedFile(
                    key=document.key,
                    path=document.path,
                    excerpt=excerpt(document.text),
                    reason=reason,
                    candidates=tuple(candidates[:MAX_CANDIDATES]),
                    shared=shared,
                )
            )
            if (number := decided.get(document.key)) is not None:
                known = (each for each in candidates if each.number == number)
                owner = next(known, RosterEntry(number=number, name=roster.get(number, ""))) if number else None
        # Files may give one number with and without a name.
        owner = owner and students.setdefault(owner.number, owner)
        if owner and all(document.digest != each.digest or each.fault for each in owners.documents[owner]):
            owners.documents[owner].append(document)
    return owners


class _Matcher:
    def __init__(self, documents: Sequence[Document], roster: Mapping[str, str]) -> None:
        self.by_number = {number.casefold(): RosterEntry(number=number, name=name) for number, name in roster.items()}
        self.by_name = defaultdict(list)
        for student in self.by_number.values():
            self.by_name[_letters(student.name)].append(student)
        self.lengths = sorted({len(name) for name in self.by_name if len(name) > 1}, reverse=True)
        # The folder that holds everything may be named after whoever packed it.
        folders = [dirname(document.path).lstrip("/") for document in documents]
        self.top = len(commonpath(folders)) if len(documents) >= COMMON else 0
        # One student's folder may hold many files, so a word is common only if unrelated paths have it.
        paths = {self._path(document).partition("/")[0] for document in documents}
        uses = Counter(word for path in paths for word in {*_NUMBER.findall(path), *map("".join, pairwise(path))})
        self.common = {word for word, count in uses.items() if count >= max(COMMON, len(paths) / 4)}

    def match(self, document: Document) -> tuple[list[RosterEntry], str]:
        """The students whose it may be, and why that is not sure. Without a doubt there is exactly one."""
        path, top = self._path(document), _words("\n".join(identity_lines(document.text)))
        text = f"{path}\n{top}"
        numbers = list(dict.fromkeys(_NUMBER.findall(text)))
        others = [each for each in numbers if len(each) >= NUMBER_DIGITS and each not in self.common]
        if not self.by_number:
            stranger = self._stranger(top, others) or self._stranger(path, others)
            return ([stranger], "") if stranger else ([], _("No student number or name was found."))
        numbered = [self.by_number[each] for each in numbers if each in self.by_number]
        names = self._names(text)
        named = [student for name in names for student in self.by_name[name]]
        candidates = list(dict.fromkeys([*numbered, *named]))
        if not candidates:
            stranger = self._stranger(top, others) or self._stranger(path, others)
            return [stranger] if stranger else [], _("No number or name from the roster was found.")
        if numbered:
            own = _letters(numbered[0].name)
            rivals = [name for name, clear in names.items() if name != own and (clear or own not in names)]
            # A mistyped number is often a classmate's, and its writer may not be on the roster yet.
            is_misnamed = own and own not in names and any(self._stranger(each, ()) for each in (path, top))
            if len(numbered) > 1 or rivals or is_misnamed:
                return candidates, _("Its numbers and names point to different students.")
            return numbered, ""
        if len(named) > 1:
            return named, _("More than one student has a name that is in it.")
        if not all(names.values()) or any(abs(len(each) - len(named[0].number)) <= 1 for each in others):
            return named, _("The name is only like a student's, or the number is not theirs.")
        return named, ""

    def _path(self, document: Document) -> str:
        return _words(splitext(document.path.lstrip("/")[self.top :].lstrip("/"))[0])

    def _names(self, text: str) -> dict[str, bool]:
        """The roster's names in the text, each with whether it stands clear: 张三 does not in 张三丰."""
        text = re.sub(r"(?<=[a-z]) (?=[a-z])|(?<=(?<![一-鿿])[一-鿿]) (?=[一-鿿](?![一-鿿]))", "", text)
        found, start = dict[str, bool](), 0
        while start < len(text):
            name = next((each for size in self.lengths if (each := text[start : start + size]) in self.by_name), "")
            if name:
                before, after = text[max(start - 2, 0) : start], text[start + len(name) :][:2]
                sides = ((before, before[-1:]), (after, after[:1]))
                clear = all(not nearest.isalpha() or side in self.common for side, nearest in sides)
                found[name] = clear or found.get(name, False)
            start += len(name) or 1
        return found

    def _stranger(self, text: str, numbers: Sequence[str]) -> RosterEntry | None:
        """What the text calls a student who is on no roster. One with no number goes by name, as in a sheet."""
        words = [word for word in _HAN.findall(text) if 2 <= len(word) <= 4 and word[:2] not in self.common]
        name = words[0] if len(set(words)) == 1 else ""
        number = max((each for each in numbers if len(each) <= MAX_NUMBER_CHARS), key=len, default="").upper()
        return RosterEntry(number=number or name, name=name) if name or (number and number.lower() in text) else None


def _words(text: str) -> str:
    return _NOT_A_NAME.sub("_", half_width(text).casefold())


def _letters(name: str) -> str:
    return "".join(half_width(name).casefold().split())
