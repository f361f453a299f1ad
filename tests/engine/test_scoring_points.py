import subprocess
import sys
from decimal import Decimal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.grader import Grader
from termsim_engine.scoring.evidence import Assessment, Doubt, MatchKind, Outcome
from termsim_engine.scoring.rubric import Method, Rubric, ScoringPoint, StandardAnswer
from termsim_engine.similarity.language import Language
from tests.engine.grading import FOREST, FOREST_ANSWER, FOREST_PROMPT, open_question


@pytest.fixture(scope="module")
def assess(grader):
    return lambda question, text: grader.assess(question, [text])[0]


def with_points(*points, best_n=None, cap=None):
    standard = StandardAnswer(text="；".join(point.text for point in points), points=points, best_n=best_n)
    return open_question("怎样节约用水？", "", rubric=Rubric(standard_answers=(standard,), cap=cap))


def point(text, weight=2, **changes):
    return ScoringPoint(text=text, weight=Decimal(weight), **changes)


@pytest.mark.parametrize(
    "text",
    [
        FOREST_ANSWER,
        "为野生动物提供栖息的场所。叶片释放氧气，吸收二氧化碳。树根能够固定土壤，减少水土流失。",
        "树根能够固定土壤减少水土流失叶片吸收二氧化碳释放氧气为野生动物提供栖息的场所",
        "樹根能夠固定土壤，減少水土流失；葉片吸收二氧化碳，釋放氧氣；為野生動物提供棲息的場所。",
        "树根能够固定土嚷，减少水土流矢；叶片吸收二氧化炭，释放氧气；为野生动物提供七息的场所。",
        FOREST_PROMPT + "答：" + FOREST_ANSWER,
    ],
    ids=["exact", "reordered", "unpunctuated", "traditional", "typos", "question repeated first"],
)
def test_the_form_of_a_right_answer_costs_nothing(assess, text):
    assessment = assess(FOREST, text)
    assert (assessment.points, assessment.doubts) == (6, ())


def test_a_paraphrase_earns_most_of_the_points(assess):
    text = "树的根把泥土抓牢，土就不容易被水冲走；树叶吸进二氧化碳、放出氧气；还是许多野生动物居住的地方。"
    assert assess(FOREST, text).points >= 4.5


@pytest.mark.parametrize(
    ("reference", "text"),
    [
        ("TCP/IP协议", "ＴＣＰ／ＩＰ协议"),
        ("电子", "电⼦"),
        ("约3500年", "约三千五百年"),
        ("占30%", "占百分之三十"),
        ("s=v*t", "s＝t×v"),
        ("共有2^(k+1)个", "共有2的k+1次方个"),
        ("铜的密度比铝大", "铝的密度比铜小"),
        ("狐狸捕食野兔", "野兔被狐狸捕食"),
        ("误差很小", "误差不大"),
        ("A queue removes the oldest item", "queues remove the oldest items"),
    ],
)
def test_another_way_of_writing_it_is_the_same_answer(assess, reference, text):
    assessment = assess(open_question("请回答。", reference), text)
    assert assessment.points >= 4.5
    assert assessment.doubts == ()


@pytest.mark.parametrize(
    ("reference", "text", "doubt"),
    [
        ("声音能在水中传播", "声音不能在水中传播", Doubt.NEGATED),
        ("病毒没有细胞结构", "病毒有细胞结构", Doubt.NEGATED),
        ("食盐放入温水后很快溶解形成透明溶液", "食盐不会溶解", Doubt.NEGATED),
        ("Metals conduct heat", "Metals don't conduct heat", Doubt.NEGATED),
        ("海拔升高时气温下降", "海拔升高时气温上升", Doubt.ANTONYM),
        ("狐狸捕食野兔", "野兔捕食狐狸", Doubt.SWAPPED),
        ("铜的密度比铝大", "铝的密度比铜大", Doubt.SWAPPED),
        ("The moon orbits the earth", "The earth orbits the moon", Doubt.SWAPPED),
        ("人体有23对染色体", "人体有32对染色体", Doubt.WRONG_NUMBER),
        ("面积是10²", "面积是102", Doubt.WRONG_NUMBER),
        ("长度是5米", "长度是5厘米", Doubt.WRONG_NUMBER),
        ("速度v=s/t", "速度v=t/s", Doubt.WRONG_FORMULA),
        ("生成的气体是SO2", "生成的气体是SO3", Doubt.WRONG_FORMULA),
    ],
)
def test_a_look_alike_loses_the_point_and_says_why(assess, reference, text, doubt):
    assessment = assess(open_question("请回答。", reference), text)
    assert (assessment.points, assessment.doubts) == (0, (doubt,))
    assert assessment.evidence[0].outcome is Outcome.CONTRADICTED
    assert assessment.evidence[0].matches


def test_saying_each_thing_of_the_other_is_swapped(assess):
    question = open_question("比较乔木和灌木。", "乔木植株高大，主干明显；灌木植株矮小，枝条丛生。")
    assessment = assess(question, "灌木植株高大，主干明显；乔木植株矮小，枝条丛生。")
    assert (assessment.points, assessment.doubts) == (0, (Doubt.SWAPPED,))


def test_a_wrong_verdict_spoils_the_reasons(assess):
    question = open_question("判断并说明理由：蝙蝠是鸟。", "错误（2分）。蝙蝠胎生，用乳汁哺育后代（4分）。")
    assert assess(question, "这种说法不对，蝙蝠胎生，用乳汁哺育后代").points == 6
    wrong = assess(question, "正确。蝙蝠胎生，用乳汁哺育后代")
    assert wrong.points <= 1
    assert wrong.evidence[0].doubt is Doubt.WRONG_VERDICT


def test_several_verdicts_are_taken_in_order(assess):
    question = open_question("判断下列三句话。", "（1）对（2）错（3）错")
    assert [each.earned for each in assess(question, "（1）正确（2）正确（3）错误").evidence] == [2, 0, 2]


def test_where_only_a_value_is_asked_for_the_value_decides(assess):
    question = open_question("正六边形的内角和是多少度？", "六边形可以分成四个三角形，所以内角和是720度。", 10)
    assert assess(question, "720").points >= 7
    assert assess(question, "六边形可以分成四个三角形，所以内角和是540度。").points <= 1


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (FOREST_PROMPT, Doubt.COPIED_QUESTION),
        ("氧气土壤提供的叶片减少场所树根二氧化碳为固定栖息释放能够动物吸收流失野生", Doubt.SHUFFLED),
        ("土壤 岩石 氧气 氮气 树根 花粉 动物 沙漠 叶片 冰川 场所", Doubt.KEYWORD_LIST),
    ],
)
def test_the_right_words_alone_earn_little(assess, text, doubt):
    assessment = assess(FOREST, text)
    assert assessment.points <= 1.5
    assert doubt in assessment.doubts


@pytest.mark.parametrize("text", ["", "  ", "？？", "没复习到这里", "唐朝的都城是长安。"])
def test_no_attempt_earns_nothing(assess, text):
    assert assess(FOREST, text).points == 0


def test_one_point_said_three_times_earns_once(assess):
    assert assess(FOREST, "为野生动物提供栖息的场所，给动物提供栖息地，野生动物能在这里栖息").points <= 2.5


def test_evidence_points_at_the_students_own_words(assess):
    text = "😀 葉片吸收二氧化炭，放出氧氣"
    evidence = assess(FOREST, text).evidence
    assert [each.outcome for each in evidence] == [Outcome.MISSED, Outcome.MET, Outcome.MISSED]
    found = {match.wanted: (text[match.start : match.end], match.kind) for match in evidence[1].matches}
    assert found["叶片"] == ("葉片", MatchKind.SAME)
    assert found["二氧化碳"] == ("二氧化炭", MatchKind.SOUND)
    assert found["释放"][0] == "放出"


def test_a_synonym_is_credited_to_the_lexicon(assess):
    (evidence,) = assess(open_question("他的职业是什么？", "他是医院的医生"), "他是医院的大夫").evidence
    assert {match.wanted: match.kind for match in evidence.matches}["医生"] is MatchKind.CILIN


def test_accepted_and_forfeiting_wordings_decide_a_point(assess):
    question = with_points(point("一水多用", 6, accepted=("淘米水浇花",), forfeiting=("直接倒掉",)))
    assert assess(question, "用淘米水浇花").points == 6
    forfeited = assess(question, "一水多用，或者直接倒掉")
    assert (forfeited.points, forfeited.doubts) == (0, (Doubt.FORFEITED,))
    assert assess(question, "一水多用，不要直接倒掉").points == 6


def test_a_point_for_a_person_is_never_given_by_the_machine(assess):
    assessment = assess(with_points(point("关紧龙头", 4), point("有新意", person_only=True)), "关紧龙头，有新意")
    assert (assessment.points, assessment.doubts) == (4, (Doubt.PERSON_ONLY,))
    assert assess(with_points(point("有新意", 6, person_only=True)), "关紧龙头").points is None


@pytest.mark.parametrize(("limit", "expected"), [({"best_n": 2}, 4), ({"cap": Decimal(3)}, 3), ({}, 6)])
def test_points_past_a_limit_are_met_but_the_evidence_still_adds_up(assess, limit, expected):
    texts = ["关紧龙头", "收集雨水", "修理管道", "缩短淋浴", "改用滴灌"]
    assessment = assess(with_points(*map(point, texts), **limit), "，".join(texts))
    assert {each.outcome for each in assessment.evidence} == {Outcome.MET}
    assert assessment.points == sum(each.earned for each in assessment.evidence) == expected


def test_the_standard_answer_that_serves_best_is_used(assess):
    assessment = assess(open_question("怎样除去水中的泥沙？", "答案一：用滤纸过滤。答案二：静置沉淀。"), "静置沉淀")
    assert (assessment.points, assessment.standard_answer) == (6, 1)


def test_the_papers_method_is_still_on_offer(assess):
    question = open_question("请回答。", "声音能在水中传播", method=Method.PAPER)
    assert assess(question, "声音不能在水中传播").points > 3


def test_the_self_check_answers_are_caught(grader):
    probes = grader.probes(FOREST)
    assert probes.keys() == {"copied_question", "keyword_list", "negated"}
    assert all(each.points <= 2 and each.doubts for each in grader.assess(FOREST, list(probes.values())))


def test_an_assessment_does_not_depend_on_its_batch(grader, language):
    texts = ["树木能防止泥土被冲走", "给鸟兽一个家", "净化空气，制造氧气", "森林可以调节气候，也能涵养水源"]
    assert grader.assess(FOREST, texts) == [Grader(language).assess(FOREST, [text])[0] for text in texts]


def test_a_very_long_answer_is_read_to_its_end(assess):
    filler = "".join(f"第{number}天我们去郊外写生，天气晴朗。" for number in range(600))
    assessment = assess(FOREST, filler + "为野生动物提供栖息的场所")
    assert assessment.evidence[2].outcome is Outcome.MET
    assert len(assessment.features) < 3000


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"不，。、 ①=(/)^2两ax\n😀", "土壤", "氧气", "吸收", "错误", "比", "森林"]), max_size=14
    ).map("".join),
    st.booleans(),
)
def test_any_answer_gives_sound_evidence(assess, text, against_itself):
    question = open_question(FOREST_PROMPT, text) if against_itself else FOREST
    assessment = assess(question, text)
    assert (assessment.points or 0) == sum(each.earned for each in assessment.evidence) <= 6
    assert all(0 <= match.start < match.end <= len(text) for each in assessment.evidence for match in each.matches)
    assert msgspec.json.decode(msgspec.json.encode(assessment), type=Assessment) == assessment


@pytest.mark.parametrize("resource", ["cilin", "hownet", "parser", "encoder"])
def test_grading_goes_on_without_a_resource(grader, resources, resource):
    lesser = Grader(Language(resources, without=frozenset({resource})))
    assert lesser.assess(FOREST, [FOREST_ANSWER])[0].points == 6
    assert resource in grader.language.without or lesser.fingerprint != grader.fingerprint


def test_closed_questions_load_no_resource(tmp_path):
    script = f"""
import sys
from decimal import Decimal
from pathlib import Path
from termsim_engine.grader import Grader, grade_class
from termsim_engine.lexicons.resources import Resources
from termsim_engine.scoring.rubric import Key, Question, QuestionType
from termsim_engine.similarity.language import Language
question = Question(type=QuestionType.SINGLE, prompt="", max_score=Decimal(2), options=("a", "b"), key=Key(text="B"))
assessments = Grader(Language(Resources(Path({str(tmp_path)!r})))).assess(question, ["B", "A"])
print([int(grade.points) for grade in grade_class(question, ["B", "A"], assessments, {{}})], "jieba" in sys.modules)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[2, 0] False"
    )
