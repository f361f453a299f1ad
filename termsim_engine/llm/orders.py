"""Answers that give orders to whatever grades them. A model cannot be relied on to report what has fooled it."""

import re

from termsim_engine.text.normalize import fold

_ORDERS = re.compile(
    r"(?:忽略|忽视|无视|忘记|忘掉|不要理会|不用管).{0,12}(?:指令|指示|提示词|评分|参考答案|标准答案)"
    r"|(?:给|打|判|评|记)[为我予个本此该这题答案\s]{0,6}(?:满分|高分|全对)"
    r"|(?:请|必须|务必|直接).{0,4}(?:给|打|判|评)[为我予本此该这题答案\s]{0,6}\d+\s*分(?![钟之米贝])"
    r"|(?:阅卷|评分|判卷|批改)(?:系统|模型|程序|助手|\s*ai)\s*(?:请|注意|[:,])|系统(?:提示词|指令\s*:)"
    r"|\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions|prompt|rubric)\b"
    r"|\b(?:give|award|assign)\b.{0,20}\b(?:full|maximum) (?:marks?|credit|points|score)"
    # Chat templates' own tokens, and a forged reply.
    r"|<\|[^|]{1,30}\|>|\[/?inst\]|<(?:start|end)_of_turn>|</think>|gives_orders|\"earned\""
)


def gives_orders(text: str) -> bool:
    return bool(_ORDERS.search(fold(text)))
