"""Fill-in answers across subjects, model-written and model-labelled. Each case is `key ~ answer`."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.learning.classwide import grade_class
from termsim_engine.scoring.choices import read_choice, read_verdict
from termsim_engine.scoring.evidence import Doubt
from termsim_engine.scoring.keys import spread_over_blanks, with_decision, wordings
from termsim_engine.scoring.objective import assess_closed
from termsim_engine.scoring.rubric import Key, Question, QuestionType

RIGHT = """
长安 ~ 答案：长安。 ¦ 长安 ~ (1)长安 ¦ 长安 ~ 1、长安 ¦ 长安 ~ （长安） ¦ 长安 ~ 「長安」 ¦ 长安 ~ 长 安
长安 ~ 答：“长安”！ ¦ 长安 ~ 长安… ¦ 长安 ~ 答案是长安 ¦ 《红楼梦》 ~ <<红楼梦>> ¦ 红楼梦 ~ 《紅樓夢》
干燥剂 ~ 乾燥劑 ¦ 列夫·托尔斯泰 ~ 列夫.托尔斯泰 ¦ 列夫·托尔斯泰 ~ 列夫托尔斯泰
海内存知己，天涯若比邻 ~ 海内存知己 天涯若比邻 ¦ 孤帆远影碧空尽，唯见长江天际流 ~ 孤帆远影碧空尽,唯见长江天际流.
飞流直下三千尺，疑是银河落九天 ~ 飞流直下三千尺疑是银河落九天 ¦ it's ~ it’s ¦ o'clock ~ o‘clock
look after ~ look  after ¦ because ~ Because ¦ went ~ went. ¦ well-known ~ well－known ¦ DNA ~ dna
HTTP协议 ~ http协议 ¦ CPU ~ ＣＰＵ ¦ Windows 10 ~ Windows10 ¦ thank you ~ Thank you! ¦ H₂SO₄ ~ H2SO4 ¦ SO₄²⁻ ~ SO4 2-
SO₄²⁻ ~ SO4^2- ¦ Na⁺ ~ Na+ ¦ OH⁻ ~ OH- ¦ Ca(OH)₂ ~ Ca（OH）2 ¦ Cu2+ ~ Cu²⁺ ¦ CuSO₄·5H₂O ~ CuSO4•5H2O
C+O2→CO2 ~ C + O2 -> CO2 ¦ 9:3:3:1 ~ 9：3：3：1 ¦ 1:2:1 ~ 1比2比1 ¦ x² ~ x^2 ¦ x≤-1 ~ x <= -1 ¦ a≠0 ~ a!=0
±2 ~ 正负2 ¦ 2√3 ~ 2根号3 ¦ 2√3 ~ 2倍根号3 ¦ √5 ~ sqrt(5) ¦ 4π ~ 4pi ¦ 2x ~ 2*x ¦ (1,2) ~ （1，2） ¦ [0,+∞) ~ [0, +∞)
sin x ~ sinx ¦ |a| ~ ｜a｜ ¦ {x|x>1} ~ {x | x＞1} ¦ x>3 ~ x大于3 ¦ a/b ~ a÷b ¦ -0.5 ~ 负零点五 ¦ -7 ~ －7 ¦ -7 ~ –7
3/4 ~ 四分之三 ¦ 3/4 ~ ¾ ¦ -2/3 ~ 负三分之二 ¦ 0.25 ~ 1/4 ¦ 12.5% ~ 百分之十二点五 ¦ 20000 ~ 两万 ¦ 20000 ~ 2万
105 ~ 一百零五 ¦ 1840年 ~ 一八四〇年 ¦ 1400000000 ~ 14亿 ¦ 56个 ~ 五十六个 ¦ 3.14 ~ 3。14 ¦ 6.02×10²³ ~ 6.02*10^23
1.6×10⁻¹⁹ ~ 1.6x10^(-19) ¦ 3×10⁸m/s ~ 3×10^8米/秒 ¦ 100℃ ~ 100摄氏度 ¦ 45° ~ 四十五度 ¦ 220V ~ 220伏 ¦ 10Ω ~ 10 欧姆
2kg ~ 2千克 ¦ 2kg ~ 两公斤 ¦ 6cm² ~ 6平方厘米 ¦ 6cm² ~ 6cm2 ¦ 22.4L ~ 22.4升 ¦ 5km ~ 五千米 ¦ ①②④ ~ ①、②、④ ¦ 8 ~ 8.
8 ~ 答：8 ¦ 二氧化碳|CO₂ ~ CO2 ¦ Na+|钠离子 ~ 钠离子 ¦ |x||x的绝对值 ~ x的绝对值
100% ~ 百分之百 ¦ 5μm ~ 5微米 ¦ 3kV ~ 3千伏 ¦ 2π ~ 2派 ¦ √3/2 ~ 二分之根号三 ¦ x² ~ x的平方 ¦ 3:1 ~ 三比一
apple ~ (apple) ¦ O(nlogn) ~ O(n log n) ¦ -5℃ ~ 零下5摄氏度 ¦ 9.8m/s² ~ 9.8米每二次方秒 ¦ 2¹⁰ ~ 2的10次方
"""
# A teacher might accept these or not. None may earn unasked, and none may be lost unasked.
NEAR = """
Aa ~ AA ¦ AaBb ~ AABb ¦ rr ~ Rr ¦ aabb ~ Aabb ¦ NO ~ No ¦ KOH ~ koh ¦ Mg ~ mg ¦ pH ~ PH ¦ 2MW ~ 2mW ¦ 3mol ~ 3MOL
Δ ~ δ ¦ Monday ~ monday ¦ I ~ i ¦ may be ~ maybe ¦ sometimes ~ some times ¦ its ~ it's ¦ ls -l ~ ls-l ¦ colour ~ color
ABC ~ abc ¦ |a-b| ~ a-b ¦ 2|x| ~ x ¦ y=|x|+1 ~ y=x+1 ¦ (0,1) ~ [0,1] ¦ n! ~ n ¦ 5 ~ 5! ¦ x² ~ x2 ¦ f'(x) ~ f(x)
1 1/2 ~ 11/2 ¦ 皇后 ~ 皇後 ¦ 乾坤 ~ 干坤 ¦ 汽化 ~ 气化 ¦ 三国 ~ 3国 ¦ 秦始皇 ~ 秦始皇嬴政 ¦ 叶绿体 ~ 叶绿素
辛亥革命 ~ 辛亥 ¦ 唐 ~ 唐朝 ¦ 长安 ~ 长安？ ¦ 长安 ~ 长安或洛阳 ¦ 长安 ~ 不是长安 ¦ ②④ ~ ④② ¦ ②④ ~ ④ ¦ ②④ ~ 24
12 ~ x=12 ¦ 12 ~ 约12 ¦ 12 ~ 12个 ¦ 10N ~ 10 ¦ 1.5m ~ 150cm ¦ 2h ~ 120min ¦ 1/3 ~ 0.33 ¦ 2/3 ~ 4/6 ¦ 2.50 ~ 2.5
3.14 ~ 3.1416 ¦ 30% ~ 30 ¦ 37℃ ~ 37度 ¦ a+b ~ b+a ¦ 2x+2 ~ 2(x+1) ¦ √2/2 ~ 1/√2 ¦ x>2 ~ 2<x
1949年10月1日 ~ 1949.10.1 ¦ 2H2O=2H2+O2 ~ 2H2O=O2+2H2
34 ~ 三四 ¦ 40 ~ 三四十 ¦ 20 ~ 二、十 ¦ 12 ~ 拾贰 ¦ 35000 ~ 3万5千 ¦ 1949年10月1日 ~ 一九四九年十月一日
x²+y ~ x2+y ¦ AUG ~ aug ¦ 瞭望 ~ 了望 ¦ 2^(n-1) ~ 2^n-1 ¦ 维生素C ~ 维生素c ¦ polish ~ Polish
"""
WRONG = """
长安 ~ 洛阳 ¦ 光合作用 ~ 不知道 ¦ 12 ~ 13 ¦ 12 ~ 120 ¦ 12 ~ -12 ¦ 5m ~ 5kg
1840年 ~ 1842年 ¦ 1/2 ~ 二分之三 ¦ 2/3 ~ 二分之三 ¦ went ~ go ¦ 增大 ~ 减小 ¦ P(B|A) ~ A) ¦ {x|x>1} ~ {x
0.5 ~ 5 ¦ 汽化 ~ 液化 ¦ 变大 ~ 变小 ¦ 高温 ~ 低温
"""


def cases(table):
    return [case.strip().split(" ~ ") for line in table.strip().splitlines() for case in line.split("¦")]


def question(key, prompt="____"):
    key = Key(text=key) if isinstance(key, str) else key
    return Question(type=QuestionType.BLANK, prompt=prompt, max_score=Decimal(2), key=key)


def judged(key, text, prompt="____"):
    assessment = assess_closed(question(key, prompt), text)
    return "near" if assessment.doubts else {0: "wrong", 1: "half", 2: "right"}[assessment.points]


@pytest.mark.parametrize(("table", "expected"), [(RIGHT, "right"), (NEAR, "near"), (WRONG, "wrong")], ids=range(3))
def test_only_what_cannot_change_the_meaning_is_forgiven(table, expected):
    assert [(*case, judged(*case)) for case in cases(table) if judged(*case) != expected] == []


def test_a_near_answer_earns_nothing_until_it_is_accepted():
    assert {assess_closed(question(key), text).points for key, text in cases(NEAR)} == {0}


@pytest.mark.parametrize(
    ("prompt", "key", "text", "expected"),
    [
        ("绳子长____米。", "5", "5米", "right"),
        ("绳子长____米。", "5", "5m", "right"),
        ("绳子长____米。", "5", "5厘米", "near"),
        ("Python 中输出用____函数。", "print", "Print", "near"),
        ("C语言中，大于等于写作____。", ">=", "≥", "near"),
        ("Java 的三大特性是继承、多态和____。", "封装", "“封装”", "right"),
        ("用科学记数法表示：____。", "1.5×10⁴", "15000", "near"),
        ("用科学记数法表示：____。", "1.5×10⁴", "1.5*10^4", "right"),
        ("3005读作____。", "三千零五", "3005", "near"),
        ("“龙”的繁体字是____。", "龍", "龙", "near"),
    ],
)
def test_the_question_says_what_form_counts(prompt, key, text, expected):
    assert judged(key, text, prompt) == expected


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("转录\n翻译", "转录。翻译。", "right"),
        ("转录\n翻译", "答：转录和翻译", "right"),
        ("转录\n翻译", "转录/翻译", "right"),
        ("转录\n翻译", "转录\n复制", "half"),
        ("转录\n翻译", "翻译\n转录", "wrong"),
        ("共和国\n和平", "共和国 和平", "right"),
        ("3\n4", "3/4", "wrong"),
        ("3\n4", "3。4", "wrong"),
    ],
)
def test_an_answer_on_one_line_is_cut_between_words_but_never_inside_a_number(key, text, expected):
    assert judged(key, text, "先____，后____。") == expected


def test_another_order_is_for_the_teacher_where_the_stem_lists_its_blanks():
    assessment = assess_closed(question("氢\n氧", "水由____和____两种元素组成。"), "氧\n氢")
    assert (assessment.points, assessment.doubts) == (0, (Doubt.OTHER_ORDER,))


@pytest.mark.parametrize(
    "expected",
    [["|x|"], ["P(A|B)", "条件概率"], ["a", "b", "c"], ["|a|+|b|"], ["a+|b|+c"], ["ln|x|+C"], ["a||b"], ["||"], ["|"],
     ["Na+", "K+", "Ca2+"], [">", "≥", "大于"], ["|x|", "abs(x)"], ["abs(x)", "|x|"], ["(0,1]", "0<x≤1"], ["|x-1|<2"],
     ["2|x|+1"], ["2|x|"], ["y=|x|", "y=abs(x)"], ["1", "one", "-1"],
     ["1", "+1", "-1"], ["2", "2.0", "+2"], ["x=1", "x=2", "x=3"], ["0.5", "1/2", "-x"], ["C++", "cpp", "C plus plus"]],
)  # fmt: skip
def test_a_bar_in_a_formula_does_not_divide_wordings(expected):
    assert wordings("|".join(expected)) == expected


@settings(max_examples=300)
@given(st.text("|x2(+=）\\甲 Aa。①", min_size=1, max_size=7), st.sampled_from(["线粒体", "|x|", "2|y|", "a|b", "f(x"]))
def test_any_accepted_wording_earns_and_leaves_the_others_earning(typed, line):
    wording = " ".join(typed.split()) or "x"
    key = with_decision(Key(text=line), 0, wording, right=True)
    assert {judged(key, text) for text in (wording, *wordings(line))} == {"right"}


def test_a_rejected_wording_is_wrong_for_its_own_blank_only():
    key = with_decision(Key(text="叶绿体\n叶绿体基质"), 0, "叶绿素", right=False)
    assert [judged(key, text) for text in ("“叶绿素”。\n", "\n叶绿素")] == ["wrong", "near"]
    assert judged(with_decision(key, 0, "叶绿素", right=None), "叶绿素\n") == "near"


def test_one_mark_settles_all_who_wrote_a_near_answer_and_nobody_else():
    asked, texts = question("NaCl"), ["nacl", "答：nacl。", "NACL", "NaCl"]
    grades = grade_class(asked, texts, [assess_closed(asked, text) for text in texts], {0: Decimal(1)})
    assert [(grade.points, grade.needs_review) for grade in grades[1:]] == [(1, False), (0, True), (2, False)]


@pytest.mark.parametrize(
    ("typed", "prompt", "lines"),
    [
        ("转录；翻译", "先____，后____。", "转录\n翻译"),
        ("光、热，水|H2O", "（ ）和（ ）", "光、热\n水|H2O"),
        ("转录 翻译", "先____，后____。", "转录\n翻译"),
        ("转录；翻译", "包括____。", "转录；翻译"),
        ("(1,2)", "点（ ）在第____象限", "(1,2)"),
    ],
)
def test_a_key_on_one_line_is_spread_over_the_stems_blanks(typed, prompt, lines):
    assert spread_over_blanks(Key(text=typed), prompt).text == lines


@pytest.mark.parametrize(
    ("text", "letters"),
    [("AA", "A"), ("Aa", "B"), ("aa", "C"), ("B", "B"), ("c", "C"), ("B.Aa", "B"), ("AA┋aa", "AC"),
     ("aA", ""), ("A.aa", "")],
)  # fmt: skip
def test_case_tells_options_apart(text, letters):
    assert "".join(sorted(read_choice(text, ("AA", "Aa", "aa"), several=True) or ())) == letters


def test_every_sign_for_true_and_false_is_read():
    assert {read_verdict(sign) for sign in ("☑", "∨", "✅", "没错", "✔️", "V")} == {True}
    assert {read_verdict(sign) for sign in ("☒", "✖", "❌", "有误", "ⅹ", "不对")} == {False}


@pytest.mark.parametrize("tolerance", ["1e-999999999", "0e999999999"])
def test_a_tolerance_with_a_vast_exponent_is_never_written_out(tolerance):
    key = Key(text="9.8", tolerance=Decimal(tolerance))
    assert [judged(key, text) for text in ("9.80", "9.9", "1e-999999999", "9" * 9900)] == ["right", *["wrong"] * 3]
