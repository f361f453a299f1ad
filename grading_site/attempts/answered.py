"""One student's paper as their teacher reads it: each question with its key, the answer, and any kept text."""

from dataclasses import dataclass

from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.papers import Item, Option, paper_of
from grading_site.exams.readable import readable_answer, readable_key
from grading_site.exams.specs import CHOICES


@dataclass(frozen=True)
class AnsweredItem:
    item: Item
    answer: Answer | None

    @property
    def key(self) -> str:
        return self.item.letters or readable_key(self.item.spec)

    @property
    def text(self) -> str:
        return self._readable(self.answer.text) if self.answer else ""

    @property
    def options(self) -> list[Option]:
        return self.item.options if self.item.spec.type in CHOICES else []

    @property
    def kept_texts(self) -> list[tuple[KeptText, str]]:
        """Newest first, each with its text as it is shown."""
        if self.answer is None:
            return []
        return [
            (kept, kept.text if kept.reason == KeptText.Reason.REMOVED else self._readable(kept.text))
            for kept in sorted(self.answer.kept_texts.all(), key=lambda kept: -kept.stamp)
            if kept.text != self.answer.text
        ]

    @property
    def is_undecided(self) -> bool:
        return any(kept.decided_at is None for kept, _text in self.kept_texts)

    def _readable(self, text: str) -> str:
        question = self.item.question
        if question.blanks > 1 and text.strip():
            return "\n".join(f"({number}) {line}" for number, line in enumerate(text.split("\n"), 1))
        return readable_answer(question.type, text)


def answered_paper(attempt: Attempt) -> list[AnsweredItem]:
    answers = {answer.question_id: answer for answer in attempt.answers.prefetch_related("kept_texts")}
    return [AnsweredItem(item, answers.get(item.question.pk)) for item in paper_of(attempt.exam).items]
