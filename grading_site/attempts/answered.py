"""One student's paper as their teacher reads it: each question with its key, the answer, and any kept text."""

from dataclasses import dataclass

from grading_site.attempts.models import Answer, Attempt, KeptText
from grading_site.exams.models import Question


@dataclass(frozen=True)
class AnsweredQuestion:
    question: Question
    answer: Answer | None

    @property
    def key(self) -> str:
        return self.question.kind.readable_key(self.question.rubric.spec)

    @property
    def text(self) -> str:
        return self._readable(self.answer.text) if self.answer else ""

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
        if self.question.blanks > 1 and text.strip():
            return "\n".join(f"({number}) {line}" for number, line in enumerate(text.split("\n"), 1))
        return self.question.kind.readable_answer(text)


def answered_paper(attempt: Attempt) -> list[AnsweredQuestion]:
    answers = {answer.question_id: answer for answer in attempt.answers.prefetch_related("kept_texts")}
    questions = attempt.exam.paper().select_related("current_rubric")
    return [AnsweredQuestion(question, answers.get(question.pk)) for question in questions]
