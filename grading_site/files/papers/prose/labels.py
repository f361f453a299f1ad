"""Labels such as 答： and 【解析】, and the other signs that tell a question from its answer."""

import re
from enum import Enum, auto
from itertools import pairwise


class Part(Enum):
    STEM = auto()
    ANSWER = auto()
    MARKING = auto()
    EXPLANATION = auto()
    REMARK = auto()
    ATTEMPT = auto()
    TYPE = auto()
    POINTS = auto()


def _label(
    anywhere: str = "(?!)", leading: str = "(?!)", bracketed: str = "(?!)", spaced: str = "(?!)"
) -> re.Pattern[str]:
    """Everyday words are labels only if they lead a line, or only in brackets. A space is enough after `spaced`."""
    return re.compile(
        rf"""[【\[〖] \s* (?:{anywhere}|{leading}|{bracketed}) \s* [】\]〗] \s* [:：]?
          | (?:^|(?<=[\s。？?）)！；;_])) (?:{anywhere})  # after a pause: 请回答：is part of a stem
            (?:[(（][^()（）]{{1,12}}分[)）])? \s* [:：]
          | ^\s* (?:{leading}) \s* [:：]
          | ^\s* (?:{anywhere}) \s*$
          | ^\s* (?=\w{{0,2}}(?:答案|解析)\s) (?:{anywhere}) \s | ^\s* (?:{spaced}) \s""",
        re.VERBOSE,
    )


_LABELS = {
    Part.ATTEMPT: _label(r"(?:我的|你的|您的|学生|考生)(?:答案|作答|回答) | (?i:your[ ]answer)"),
    Part.ANSWER: _label(
        r"""(?:参考|标准|正确|本题|试题|(?:点击)?查看|空\d)?(?:答[ \u3000]{0,2}案|解答)
            (?:要点|提示|示例|[是为]|\d{1,3})?
          | 正确选项 | 答题要点 | 參考答案 | 答\d{0,3}
          | (?i: (?:(?:model|sample|correct|suggested|reference)[ ])? (?:answers?|ans|key|solution) )""",
        leading="解 | 证 | 参考译文 | 参考范文 | 参考例文 | 参考要点 | 参考程序 | 参考代码",
        bracketed=r"第?\d{1,3}题答案 | 范文 | 例文",
        spaced=r"[解证答](?=\s+\S{2})",
    ),
    Part.MARKING: _label("评分要点", leading="评分标准 | 评分参考 | 评分细则 | 采分点 | 得分点"),
    Part.EXPLANATION: _label(
        r"(?:答案|试题|题目)?解析 | 详解 | (?i:explanation|feedback|rationale)",
        leading="点拨 | 解题思路 | 答案说明 | 答案解释",
        bracketed=r"分析 | 解释 | 导语 | 小问\d详解 | 第?\d{1,3}题[详解][解析]",
    ),
    Part.REMARK: _label(
        r"考点 | 知识点 | 难易?程?度 | 点评 | 命题意图",
        leading="所属章节 | 章节 | 标签 | 出处",
        bracketed="点睛 | 来源 | 专题",
    ),
    Part.TYPE: _label("题型 | 题目类型 | 试题类型"),
    Part.POINTS: _label(leading="分值 | 分数 | (?i:points|marks)"),
    Part.STEM: _label(leading="题目 | 题干 | 问题 | 问 | Q", bracketed="题文"),
}
ANSWER = _LABELS[Part.ANSWER]

_COMMANDS = (
    "请|试|简述|简要|简析|简答|简论|论述|阐述|叙述|说明|解释|分析|比较|列举|写出|指出|举例|概括|概述|谈谈|结合|计算|证明|求"
    "|何谓|编写|编程|设计|给出|翻译|何为|验证|画出|评价|评述|谈一谈|说说|什么|为什么|如何|怎样"
    r"|(?i:what|why|how|explain|describe|list|define|compare|name|state|discuss)\b"
)
_OPENS_WITH_COMMAND = re.compile(rf"[\W\d]*(?:{_COMMANDS})")
_AWAITS_ANSWER = re.compile(r"[?？]|[(（]\s*[)）]|[_＿]{2}")


def opens_with_command(text: str) -> bool:
    return _OPENS_WITH_COMMAND.match(text) is not None


def asks(text: str) -> bool:
    return _AWAITS_ANSWER.search(text) is not None or opens_with_command(text)


def holds_command(text: str) -> bool:
    """After its first words, as in 结合材料，论述…"""
    return any(_OPENS_WITH_COMMAND.match(clause.removeprefix("请")) for clause in re.split("[，,]", text)[1:])


def starts_with_label(text: str) -> bool:
    return label_at(text) is not None


def label_at(text: str) -> tuple[Part, int] | None:
    """The label with which the text starts, and where it ends."""
    start = len(text) - len(text.lstrip())
    found = ((part, match) for part, pattern in _LABELS.items() if (match := pattern.match(text[start:])))
    return next(((part, start + match.end()) for part, match in found), None)


def label_starts(text: str) -> list[int]:
    """Where labels start within the text. One that is part of another does not count."""
    spans = sorted(match.span() for pattern in _LABELS.values() for match in pattern.finditer(text))
    return [start for (_, end_before), (start, _end) in pairwise([(0, 0), *spans]) if start >= end_before]
