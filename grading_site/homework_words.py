"""Homework's words. Its pages are an exam's, with the words of the examination hall replaced in every message.

Only the site's own messages pass through here, before anything is put into them, so users' text is never changed.
"""

import re
from typing import Any

from django.core.signals import request_finished
from django.utils.translation import trans_real

WORDS = {
    "exam": "assignment",
    "exams": "assignments",
    "Exam": "Assignment",
    "sit the exam": "do the assignment",
    "Sitting": "Hand-ins",
    "Absent": "Not handed in",
    "absent": "missing",
    "Not sat": "Not handed in",
    "Not started": "Not handed in yet",
    "who sat": "who handed in",
    "Submit paper": "Hand in",
    "Submit": "Hand in",
    "Submitted": "Handed in",
    "submitted": "handed in",
    "Your paper": "Your work",
    "your paper": "your work",
    "场考试": "份作业",
    "本场考试": "本次作业",
    "本卷": "本次作业",
    "考试": "作业",
    "试卷": "作业",
    "答卷": "作业",
    "白卷": "空白作业",
    "交卷": "提交",
    "收卷": "收取",
    "阅卷": "批改",
    "监考": "提交情况",
    "缺考": "未交",
    "免考": "免做",
    "缓考": "缓交",
    "未参加": "未交",
    "未开始": "尚未提交",
    "应考": "应交",
    "实考": "实交",
    "交了卷": "提交了",
    "全卷": "全部题目",
    "开考": "开始",
    "考完": "完成",
    "进入候考": "等待开始",
}
_WORD = re.compile(
    "|".join(rf"(?<!%\()\b{word}\b" if word.isascii() else word for word in sorted(WORDS, key=len, reverse=True))
)


class _Reworded:
    """A language's catalogue, reworded. A message that itself speaks of homework is left as it was written."""

    def __init__(self, catalogue: Any) -> None:
        self.catalogue = catalogue

    def __getattr__(self, name: str) -> Any:
        return getattr(self.catalogue, name)

    def gettext(self, message: str) -> str:
        return _reworded(message, self.catalogue.gettext(message))

    def ngettext(self, singular: str, plural: str, number: int) -> str:
        return _reworded(singular, self.catalogue.ngettext(singular, plural, number))


def _reworded(message: str, translated: str) -> str:
    text = translated.rpartition(trans_real.CONTEXT_SEPARATOR)[2]
    return text if "homework" in message.lower() else _WORD.sub(lambda word: WORDS[word[0]], text)


def use_homework_words(homework: bool) -> None:
    """It holds for the rest of the request, or of a job's step."""
    # Django has no public way to activate anything but a language's own catalogue.
    active = trans_real._active  # type: ignore[attr-defined]
    catalogue = getattr(active, "value", None)
    if homework != isinstance(catalogue, _Reworded):
        active.value = _Reworded(trans_real.catalog()) if homework else active.value.catalogue


request_finished.connect(lambda **_signal: use_homework_words(False), weak=False)
