"""A student's class (行政班) as registrars give it: in a column, in a title above a list, or as a sheet's name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from grading_site.files.headings import Header
from grading_site.files.rows import Row
from grading_site.files.text import half_width

MAX_CLASS_CHARS = 60
MAX_TITLE_CHARS = 300

_NONE = {"无", "(空)", "(跳过)", "未分班", "全部", "所有", "n/a", "none"}
_LABELLED = re.compile(
    r"""(?<![\w]) (?:(?:行政|专业|自然)班级?|班[ ]*级(?:名称)?|班别|(?i:class)) \s*:\s*
        ([^\s:]+ (?:[ ][\d(][^\s:]*)* (?:[ ]班)?) (?!\S)""",
    re.VERBOSE,
)
# The school, the term and the course come before the class in a title.
_BEFORE_CLASS = re.compile(r"^.*(?:学期|学年度?|大学|学院|学校|中学|小学|[》:])")
_CLASS = re.compile(r"(?<!\S)\S*[\w)](?<!教学|行政|课程|选课|上课|平行)(?<![全分各本按个合跟插值])班(?![级别长主号])")
# Not a room, a year or a term.
_SHEET_CODE = re.compile(
    r"""(?! 工作表 | \w*(?:名单|成绩|导出|考场|教室|机房) | 20\d\d-\d$ | \D*20\d\d$ )
        [一-鿿]* (?:\d{3,10} | \d{2,4}-\d\d?)""",
    re.VERBOSE,
)
_LETTERED = re.compile(r"[A-Za-z]\d?\)?班$")
_BARE = re.compile(r"\(?[\d一二三四五六七八九十]{1,2}\)?班?")


@lru_cache(maxsize=1024)
def clean_class(typed: str) -> str:
    """One spelling for 计科（1）班 and 计科 (1) 班, and for 1 and 1.0. A dash or 无 is no class."""
    name = " ".join("".join(char for char in half_width(typed) if char.isprintable() or char.isspace()).split())
    name = re.sub(r'^\'|(?<=[一-鿿]) | (?=[一-鿿])|^="|"$|(?<=\d)\.0+$', "", name)
    return name if any(map(str.isalnum, name)) and name.casefold() not in _NONE else ""


def class_in_title(cells: Sequence[str]) -> str:
    """From 班级：计科1班 among other facts, or a title such as 计科1班学生名单, if it names just one class."""
    # A merged cell is repeated in each of its columns.
    texts = list(dict.fromkeys(text for cell in cells if (text := half_width(cell[:MAX_TITLE_CHARS]))))
    found = _LABELLED.findall("\t".join(texts))
    if not found and len(texts) == 1 and "教学班" not in texts[0]:
        found = _CLASS.findall(re.sub(r" (?=[\d(班])", "", _BEFORE_CLASS.sub("", texts[0])))
    is_one = len(found) == 1 and found[0].count("班") <= 1 and not re.search("[,;、至~]", found[0])
    return clean_class(found[0])[:MAX_CLASS_CHARS] if is_one else ""


def is_teaching_group(title: str, above: Sequence[Sequence[str]], in_column: Iterable[str | None]) -> bool:
    """Whether a file's only title, such as 高数A班名单, names all who take the course rather than their class."""
    if listed := set(filter(None, in_column)):
        return title not in listed
    is_labelled = any(_LABELLED.search(half_width("\t".join(cells)[:MAX_TITLE_CHARS])) for cells in above)
    return bool(_LETTERED.search(title)) and not is_labelled


def class_of_sheet(name: str) -> str:
    """For a workbook with several lists, where 计科2101 is a class and Sheet2 is not."""
    return clean_class(name) if _SHEET_CODE.fullmatch(clean_class(name)) else class_in_title([name])


def classes_in_column(rows: Sequence[Row], header: Header, column: int | None) -> list[str | None]:
    """For each student's row, or None where it does not say."""
    if column is None and _varies(rows, teaching_class := header.column("teaching_class")):
        column = teaching_class
    cells = [row[column].strip()[:MAX_TITLE_CHARS] for row in rows]
    counts = Counter(cells)
    # A CSV file keeps a merged cell's text only in its first row.
    if cells and cells[0] and counts.pop("", 0) > counts.total() == len(counts):
        for at in range(1, len(cells)):
            cells[at] = cells[at] or cells[at - 1]
    # 1班 of one year or major is not 1班 of another.
    qualifiers = [each for role in ("year", "major") if _varies(rows, each := header.column(role))]

    def whole(row: Row, name: str) -> str:
        before = (clean_class(row[each][:MAX_CLASS_CHARS]) for each in qualifiers if _BARE.fullmatch(name))
        return clean_class(" ".join((*before, name)))[:MAX_CLASS_CHARS]

    return [whole(row, clean_class(cell)) if cell else None for row, cell in zip(rows, cells, strict=True)]


def _varies(rows: Iterable[Row], column: int | None) -> bool:
    return len({row[column].strip() for row in rows} - {""}) > 1
