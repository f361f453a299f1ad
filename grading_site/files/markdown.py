"""Plain text as lines, without the Markdown that editors and chat assistants add."""

import re

from grading_site.files.lines import Line

# A heading, a table's rule, or a line that starts in bold.
_SIGNS = re.compile(r"^(?:#{1,6} |\|[ :]*-{3}|[-> \d.]{0,8}(?<!\d)\*\*\S)", re.MULTILINE)
_LEAD = re.compile(
    r"^ {0,8}(?:> ?){0,4}(?:#{1,6} +)?(?:[-*+] +(?=(?:\*\*)?(?:[A-H][.．、)]|\w{0,2}(?:答案?|解析)[*:：])))?"
)
# Not between two words, where it raises to a power.
_BOLD = re.compile(r"(?<![A-Za-z0-9)])\*\*([^*\n]{1,2000}?)\*\*")
_ESCAPED = re.compile(r"\\([_.*()\[\]#-])")
_TABLE_RULE = re.compile(r"[|:\- ]+")


def text_lines(text: str) -> list[Line]:
    lines = text.splitlines()
    if not _SIGNS.search(text):
        return [Line(line) for line in lines]
    return [_line(line) for line in lines if not _TABLE_RULE.fullmatch(line)]


def _line(text: str) -> Line:
    text = _ESCAPED.sub(r"\1", _BOLD.sub(r"\1", _LEAD.sub("", text)))
    if text.startswith("|") and text.rstrip().endswith("|"):
        return Line.row([[Line(cell.strip())] for cell in text.strip()[1:-1].split("|")])
    return Line(text)
