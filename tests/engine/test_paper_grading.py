from decimal import Decimal

from termsim_engine.scoring.evidence import Doubt, Outcome
from termsim_engine.scoring.paper import assess_by_paper
from termsim_engine.scoring.rubric import Method, Question, QuestionType, Rubric, StandardAnswer
from termsim_engine.similarity.language import Language

FORESTS = "森林能够保持水土。树木吸收二氧化碳；林地为动物提供食物。"


def assess(language, texts, standards=(FORESTS,)):
    rubric = Rubric(standard_answers=tuple(StandardAnswer(text=text, points=()) for text in standards))
    question = Question(type=QuestionType.OPEN, prompt="", max_score=Decimal(10), rubric=rubric, method=Method.PAPER)
    return assess_by_paper(question, texts, language)


def test_each_standard_sentence_finds_its_own_wherever_it_stands(language):
    text = " 林地為動物提供食物！森林能够保持水土\n树木吸收二氧化碳"
    (assessment,) = assess(language, [text])
    found = [text[point.matches[0].start : point.matches[0].end] for point in assessment.evidence]
    assert found == ["森林能够保持水土", "树木吸收二氧化碳", "林地為動物提供食物"]
    assert assessment.points == 10


def test_a_sentence_is_used_once(language):
    (assessment,) = assess(language, ["森林能够保持水土"])
    assert [point.outcome for point in assessment.evidence] == [Outcome.MET, Outcome.MISSED, Outcome.MISSED]
    assert assessment.points == Decimal("3.33")


def test_a_paraphrase_beats_an_unrelated_answer_with_or_without_hownet(language):
    texts = ["树林可以保持水土。树木吸取二氧化碳。林地给动物供应食品。", "我明天坐火车。票很贵。哥哥不去。", ""]
    for each in (language, Language(language.resources, without=frozenset({"hownet", "parser"}))):
        paraphrase, unrelated, blank = assessments = assess(each, texts)
        assert 10 > paraphrase.points > 8 > 5 > unrelated.points > blank.points == 0
        assert all(one.points == sum(point.earned for point in one.evidence) for one in assessments)


def test_the_standard_answer_that_serves_best_counts(language):
    (assessment,) = assess(language, ["防风固沙"], (FORESTS, "", "防风固沙。"))
    assert (assessment.points, assessment.standard_answer) == (10, 2)


def test_with_no_standard_answer_there_is_no_grade(language):
    answered, blank = assess(language, ["防风固沙", " "], ())
    assert (answered.points, answered.doubts, blank.points) == (None, (Doubt.NO_STANDARD,), 0)


def test_a_very_long_answer_is_read_to_its_end(language):
    (assessment,) = assess(language, ["今天天气很好，" * 1400 + "。" + FORESTS])
    assert assessment.points == 10


def test_the_papers_second_examinee_beats_its_first(published, language):
    rows = published("p001_grading")[:2]
    first, second = assess(language, [row["answer"] for row in rows], [rows[0]["reference"]])
    assert second.points > first.points
