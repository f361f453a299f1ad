import random
from decimal import Decimal

import pytest

from termsim_engine.learning.apportioning import apportion, to_step, within_limits
from termsim_engine.scoring.evidence import Assessment, Outcome, PointEvidence
from termsim_engine.scoring.rubric import Rubric, ScoringPoint, StandardAnswer
from tests.engine.grading import open_question

MET, PARTLY, MISSED, CONTRADICTED = Outcome.MET, Outcome.PARTLY, Outcome.MISSED, Outcome.CONTRADICTED


def assessed(rows, best_n=None, cap=None, step="0.5"):
    """A question and an assessment, from a weight, an amount earned and an outcome for each point."""
    points = tuple(ScoringPoint(text=str(at), weight=Decimal(row[0])) for at, row in enumerate(rows))
    rubric = Rubric(standard_answers=(StandardAnswer(text="", points=points, best_n=best_n),), cap=cap)
    question = open_question("", "", sum(point.weight for point in points), rubric=rubric, step=Decimal(step))
    amounts = within_limits(question, Assessment(points=None), [Decimal(row[1]) for row in rows])
    evidence = tuple(
        PointEvidence(text=point.text, weight=point.weight, earned=amount, outcome=row[2])
        for point, amount, row in zip(points, amounts, rows, strict=True)
    )
    return question, Assessment(points=sum(amounts), evidence=evidence)


@pytest.mark.parametrize(
    ("rows", "grade", "taught", "earned", "adjustment"),
    [
        ([(1, "0.27", PARTLY), (1, "0.3", PARTLY), (2, "1.53", PARTLY)], 2, {}, [0, 0.5, 1.5], 0),
        ([(2, 2, MET), (2, "0.6", PARTLY), (2, 0, MISSED)], 5, {}, [2, 2, 0], 1),
        ([(2, 2, MET), (2, "0.6", PARTLY), (2, 0, MISSED)], 1, {}, [2, 0, 0], -1),
        ([(2, 2, MET), (2, 0, MISSED)], 2, {"0": False, "1": True}, [0, 2], 0),
        ([(2, 0, CONTRADICTED), (2, 0, MISSED)], 4, {"0": True, "1": True}, [0, 2], 2),
        ([("1.25", "1.2", PARTLY), ("1.25", "0.6", PARTLY)], 2, {}, [1, 1], 0),
    ],
)
def test_a_grade_goes_to_the_points_that_can_account_for_it(rows, grade, taught, earned, adjustment):
    shared = apportion(*assessed(rows), Decimal(grade), taught)
    assert [point.earned for point in shared.evidence] == earned
    assert (shared.adjustment, shared.is_rounding) == (adjustment, False)


def test_a_weight_between_steps_is_earned_whole_and_the_rest_is_called_rounding():
    shared = apportion(*assessed([("1.25", "1.25", MET), ("1.75", 0, MISSED)]), Decimal("1.5"))
    assert (shared.evidence[0].earned, shared.adjustment, shared.is_rounding) == (1.25, 0.25, True)


def test_any_grade_is_shared_in_steps_within_the_limits_and_adds_up():
    chance = random.Random(0)
    for _ in range(500):
        rows = []
        for outcome in chance.choices(list(Outcome), k=chance.randint(1, 5)):
            weight = Decimal(chance.choice(["1", "2", "3", "1.5", "0.67"]))
            share = {MET: 1, PARTLY: Decimal(chance.randint(10, 84)) / 100}.get(outcome, 0)
            rows.append((weight, round(weight * share, 2), outcome))
        limits = chance.choice([None, 2]), chance.choice([None, Decimal(3)])
        question, assessment = assessed(rows, *limits, step=chance.choice(["0.5", "1"]))
        grade = to_step(question.max_score * chance.randint(0, 10) / 10, question)
        shared = apportion(question, assessment, grade, {"0": chance.random() < 0.5})
        amounts = [point.earned for point in shared.evidence]
        assert sum(amounts) + shared.adjustment == grade
        assert within_limits(question, assessment, amounts) == amounts
        for point, (weight, _, outcome) in zip(shared.evidence, rows, strict=True):
            assert point.earned == weight or (0 <= point.earned < weight and point.earned % question.step == 0)
            assert not (outcome is CONTRADICTED and point.earned)
        own = apportion(question, assessment, to_step(assessment.points, question))
        assert not own.adjustment or any(weight % question.step for weight, *_ in rows)
