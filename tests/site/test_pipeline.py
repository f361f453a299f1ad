from decimal import Decimal

from grading_site.grading.scores import submitted_answers, with_scores
from tests.cast import hand_in


def scores(**filters):
    return list(
        with_scores(submitted_answers(**filters)).order_by("question__position", "pk").values_list("score", flat=True)
    )


def test_a_whole_paper_is_null_until_it_is_graded(exam, work):
    attempt = hand_in(exam, "00123", "吸收土壤中的水分，固定植株，储存营养物质", "B", "AC", "true", "种皮\n胚芽")
    assert scores(attempt=attempt) == [None] * 5
    work()
    assert scores(attempt=attempt) == [6, 2, 2, 0, Decimal(1)]
