"""Plain text as lines, with any Markdown, which editors and chat assistants add, as formatting."""

import re
from dataclasses import replace
from itertools import cycle

from grading_site.files.limits import check_paper_length
from grading_site.files.lines import Line, lines_of
from grading_site.files.runs import Mark, Run

# A heading, a fence, a table's rule, or a line that starts in bold.
_SIGNS = re.compile(r"^(?:#{1,6} |```|\|[ :]*-{3}|[-> \d.]{0,8}(?<!\d)\*\*\S)", re.MULTILINE)
_LEAD = re.compile(
    r"^ {0,8}(?:> ?){0,4}(?:#{1,6} +)?(?:[-*+] +(?=(?:\*\*)?(?:[A-H][.．、)]|\w{0,2}(?:答案?|解析)[*:：])))?"
)
# Not between two words, where it raises to a power.
_MARKED = re.compile(r"(?<![A-Za-z0-9)])\*\*([^*\n]{1,2000}?)\*\*|`([^`\n]{1,200})`")
_ESCAPED = re.compile(r"\\([_.*()\[\]#-])")
# Answers are often folded away in these.
_FOLD = re.compile(r"</?(?:details|summary)\b[^<>]{0,20}>")
_TABLE_RULE = re.compile(r"[|:\- ]+")


def text_lines(text: str) -> list[Line]:
    check_paper_length(text)
    lines = text.splitlines()
    if not _SIGNS.search(text):
        return [Line(line) for line in lines]
    read, in_fence = [], False
    for line in lines:
        if line.lstrip().startswith("```"):
            in_fence = not in_fence
        elif in_fence:
            read += lines_of([Run(line, frozenset({Mark.CODE}))])
        elif not _TABLE_RULE.fullmatch(line):
            line = _FOLD.sub("", line)
            heading = re.match("#{1,6}(?= )", line)
            read.append(replace(_line(_LEAD.sub("", line)), style=f"h{len(heading[0])}" if heading else ""))
    return read


def _line(text: str) -> Line:
    if text.startswith("|") and text.rstrip().endswith("|"):
        return Line.row([[_formatted(cell.strip())] for cell in text.strip()[1:-1].split("|")])
    return _formatted(text)


def _formatted(text: str) -> Line:
    marks = cycle([frozenset[Mark](), frozenset({Mark.BOLD}), frozenset({Mark.CODE})])
    pieces = zip(_MARKED.split(text), marks, strict=False)
    return lines_of(Run(piece if Mark.CODE in m else _ESCAPED.sub(r"\1", piece), m) for piece, m in pieces if piece)[0]
