"""The admin's test of the language model: it marks three model-written answers, as it would a student's."""

from dataclasses import dataclass
from decimal import Decimal

from grading_site.accounts.models import User
from grading_site.jobs.actions import start_job
from grading_site.jobs.models import Job
from grading_site.llm.asking import reply_in_job
from termsim_engine.chat import ChatError
from termsim_engine.llm.judging import judging_prompt, read_ruling
from termsim_engine.scoring.rubric import Question, QuestionType, Rubric, ScoringPoint, StandardAnswer

_POINTS = tuple(ScoringPoint(text=text, weight=Decimal(2)) for text in ("吸收水分和无机盐", "固定植株"))
QUESTION = Question(
    type=QuestionType.OPEN,
    prompt="植物的根有哪些作用？",
    max_score=Decimal(4),
    rubric=Rubric(standard_answers=(StandardAnswer(text="吸收水分和无机盐；固定植株。", points=_POINTS),)),
)
DESERVED = {
    "从土里吸水和矿物质，还能抓牢泥土，让植物不倒。": Decimal(4),
    "根能把植物固定住。": Decimal(2),
    "根是植物非常重要的器官，对植株的生长有很多作用。": Decimal(0),
}


@dataclass(frozen=True, kw_only=True)
class Sample:
    """`earned` is None if the model's reply could not be used."""

    text: str
    deserved: Decimal
    earned: Decimal | None


def start_test(*, admin: User) -> Job:
    return start_job(run_test, owner=admin)


def run_test(job: Job) -> list[Sample]:
    return [Sample(text=text, deserved=deserved, earned=_earned(job, text)) for text, deserved in DESERVED.items()]


def _earned(job: Job, text: str) -> Decimal | None:
    try:
        ruling = read_ruling(QUESTION, text, reply_in_job(job, judging_prompt(QUESTION, text)))
    except ChatError:
        return None
    return sum((point.earned for point in ruling.points.values()), Decimal(0))
