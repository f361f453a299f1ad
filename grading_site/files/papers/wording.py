"""The words by which papers name question types, verdicts, options and blanks."""

import re
from string import ascii_uppercase as LETTERS

from grading_site.files.headings import half_width
from termsim_engine.scoring.rubric import QuestionType

_TYPES = [
    # These ask for reasons, though their names begin like those of closed questions.
    (QuestionType.OPEN, r"判断.{0,12}(?:理由|改正|改错|说明|分析|简析)|辨析|改错"),
    (QuestionType.MULTIPLE, r"多项?选|不定项|双项?选|复选|x型|multiple.?(?:answers?|responses?|select)|^multiple$"),
    (QuestionType.SINGLE, r"单项?选|选择|a\d?型|single|choice"),
    (QuestionType.TRUE_FALSE, r"判断|是非|正误|对错|true.{0,4}false|^t/?f$"),
    (QuestionType.BLANK, r"填空|填充|默写|fill|blank"),
    (
        QuestionType.OPEN,
        r"名词|简答|问答|论述|解答|简述题|计算题|^计算$|分析题|案例|材料题|材料分析|应用题|综合题|主观|证明题|作文|写作|翻译|设计题|编程|实验题|探究题"
        r"|阅读|思考题|概念题|解释题|short.?answer|essay|^open|definitions?|^questions$",
    ),
]
_TRUE = {"对", "正确", "√", "✓", "✔", "∨", "v", "是", "t", "true", "y", "yes", "right", "對", "正確"}
_FALSE = {
    "错",
    "错误",
    "×",
    "✗",
    "✘",
    "✕",
    "╳",
    "x",
    "否",
    "不对",
    "不正确",
    "f",
    "false",
    "n",
    "no",
    "wrong",
    "錯",
    "錯誤",
}

BLANK = re.compile(r"[_＿]{2,}(?:[ (（]*[\d①-⑩][)） ]*[_＿]{2,})?|＿|[(（][ \u3000\xa0]*[)）]")
_OPTION = re.compile(
    r"(?<![A-Za-z0-9])(?:[(（]([A-Ja-jＡ-Ｊ])[)）]|([A-Ja-jＡ-Ｊ]) ?[.．、)）:：]|([A-JＡ-Ｊ])(?=[ \t\u3000]))"
)


def type_named(text: str) -> QuestionType | None:
    folded = half_width(text).lower()
    if re.search("非选择", folded):
        return None
    return next((kind for kind, pattern in _TYPES if re.search(pattern, folded)), None)


def verdict(text: str) -> str | None:
    word = half_width(text).lower().strip("()。.;, \ufe0f")
    return "true" if word in _TRUE else "false" if word in _FALSE else None


def letters(text: str) -> str | None:
    """`a、c` as `AC`, if the text is only option letters."""
    bare = re.sub(r"^故?选|[\s,、;/|.。()和]", "", half_width(text).upper())
    return "".join(sorted(bare)) if re.fullmatch("[A-Z]{1,10}", bare) and len(set(bare)) == len(bare) else None


def split_options(text: str, first: int = 0) -> tuple[str, list[str]]:
    """What comes before the options, and the options: lettered in order, from the `first` letter on."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        letter = half_width(mark[1] or mark[2] or mark[3])
        before = text[marks[-1].end() if marks else 0 : mark.start()]
        at_start = not marks and not before.strip()
        apart = at_start or before[-1:].isspace()
        # "A、B两地" is a stem's wording; a bare or small letter is an option only where it stands apart.
        if letter.upper() != LETTERS[first + len(marks)] or (marks and not before.strip()):
            continue
        if (mark[3] and not (at_start or before[-2:].isspace() or "\t" in before[-1:])) or (
            letter.islower() and not apart
        ):
            continue
        if not marks and not at_start and not (apart or before[-1] in ")）?？:：。_"):
            continue
        marks.append(mark)
    if not marks:
        return text, []
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    return text[: marks[0].start()], [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
