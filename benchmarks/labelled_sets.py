"""The project's own questions, in `labelled/`. A model wrote them and their answers, and labelled and marked those.

An answer has a label for each clause of the key: S for stated, P for partly, C for contradicted and A for absent.
"""

import tomllib
import zlib
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from termsim_engine.scoring.drafting import draft_rubric
from termsim_engine.scoring.rubric import Question, QuestionType, Rubric, ScoringPoint, StandardAnswer

FOLDER = Path(__file__).parent / "labelled"
FOLDS = 6
# Nothing is fitted to this fold.
TEST_FOLD = 0


@dataclass(frozen=True)
class LabelledAnswer:
    """`share` is its mark as a share of the maximum."""

    kind: str
    text: str
    labels: str
    share: float


@dataclass(frozen=True)
class LabelledQuestion:
    topic: str
    prompt: str
    material: str
    key: str
    max_score: Decimal
    clauses: list[str]
    answers: list[LabelledAnswer]

    @property
    def drafted(self) -> Question:
        """With the rubric that is drafted from the teacher's key."""
        return self._question(draft_rubric(self.prompt, self.key, self.max_score))

    @property
    def by_clause(self) -> Question:
        """With a point for each labelled clause."""
        points = tuple(ScoringPoint(text=text, weight=self.max_score / len(self.clauses)) for text in self.clauses)
        return self._question(Rubric(standard_answers=(StandardAnswer(text="；".join(self.clauses), points=points),)))

    def _question(self, rubric: Rubric) -> Question:
        return Question(
            type=QuestionType.OPEN, prompt=self.prompt, material=self.material, max_score=self.max_score, rubric=rubric
        )


def fold_of(prompt: str) -> int:
    return zlib.crc32(prompt.encode()) % FOLDS


def load_labelled(path: Path) -> list[LabelledQuestion]:
    """Each question is also given answers to other questions, which deserve nothing.

    They are the keys and first answers of its topic's other questions or, with no topic, its neighbours' keys.
    """
    questions = [_question(entry) for entry in tomllib.loads(path.read_text(encoding="utf-8"))["question"]]
    keys = ["，".join(question.clauses) + "。" for question in questions]
    with_strays = []
    for place, question in enumerate(questions):
        if question.topic:
            siblings = [each for each in questions if each.topic == question.topic and each is not question]
            texts = [each.key for each in siblings] + [each.answers[0].text for each in siblings]
        else:
            texts = [keys[(place + 1) % len(keys)], keys[place - 1] + keys[(place + 2) % len(keys)]]
        strays = [LabelledAnswer("stray", text, "A" * len(question.clauses), 0) for text in texts]
        with_strays.append(replace(question, answers=[*question.answers, *strays]))
    return with_strays


def _question(entry: dict) -> LabelledQuestion:
    answers = [
        LabelledAnswer(each["kind"], each["text"], each["labels"], each["mark"] / entry["max_score"])
        for each in entry["answers"]
    ]
    max_score = Decimal(str(entry["max_score"]))
    return LabelledQuestion(
        entry.get("topic", ""),
        entry["prompt"],
        entry.get("material", ""),
        entry["key"],
        max_score,
        entry["clauses"],
        answers,
    )
