"""Stored answers and keys as a person reads them."""

from grading_site.exams.types import kind_of
from termsim_engine.scoring.rubric import Question


def readable_answer(question_type: str, text: str) -> str:
    return kind_of(question_type).readable_answer(text)


def readable_key_text(question_type: str, text: str) -> str:
    return kind_of(question_type).readable_key_text(text)


def readable_key(spec: Question) -> str:
    return kind_of(spec.type).readable_key(spec)
