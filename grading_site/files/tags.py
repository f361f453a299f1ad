"""A question's course objectives (课程目标) and knowledge points (知识点), as people type them in a cell or a field."""

import re

MAX_TAGS = 20
MAX_TAG_CHARS = 100
SEPARATOR = "；"

# A comma within brackets divides nothing: 排序（冒泡、选择）.
_TAG = re.compile(r"(?:[(（][^()（）;；\n]*[)）]|[^;；,，、|\n])+")
_NUMBER = r"\d{1,2}(?:[.-]\d{1,2})?"
_NUMBERED = re.compile(rf"(?:(?:课程|教学)?目标|(?:course )?objective|cl?o)? ?({_NUMBER})", re.IGNORECASE)
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．", "0123456789.")
_NONE = {"", "-", "—", "/", "无"}
_REMARK = re.compile(r"(?:[【\[〖](?:知识点|考点)[】\]〗][:：]?|(?:^|(?<=\s))(?:知识点|考点)[:：])([^【〖\n]*)")


def split_topics(text: str) -> tuple[str, ...]:
    tags = (" ".join(tag.split()) for tag in _TAG.findall(text.replace("\0", "")))
    return tuple(dict.fromkeys(tag for tag in tags if tag not in _NONE))


def split_objectives(text: str) -> tuple[str, ...]:
    """课程目标1, 目标 1 and 1 are one objective, which is kept as its number. Spaces are enough between numbers."""
    objectives: list[str] = []
    for tag in split_topics(text):
        plain = tag.translate(_HALF_WIDTH)
        objectives += (
            [tag] if _NUMBERED.sub("", plain).strip() or re.search(r"\d{3}", plain) else _NUMBERED.findall(plain)
        )
    return tuple(dict.fromkeys(objectives))


def is_numbered(objective: str) -> bool:
    return re.fullmatch(_NUMBER, objective) is not None


def topics_in(explanation: str) -> tuple[str, ...]:
    """Those of a document's 【知识点】 and 【考点】 lines. A whole sentence there is a comment, and no tag."""
    lines = (line.strip().rstrip("。．.") for line in _REMARK.findall(explanation))
    return split_topics(SEPARATOR.join(line for line in lines if not re.search("[。：:]|考查|本题", line)))


def within_limits(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(tag for tag in tags if len(tag) <= MAX_TAG_CHARS)[:MAX_TAGS]
