"""Separate what a standard answer says from what it tells the marker, which talks of points, answering or marking."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

_NUMBER = r"\d{1,4}(?:[.．]\d{1,2})?"
_NUMERALS = {word: Decimal(value) for value, word in enumerate("零一二三四五六七八九十")}
_NUMERALS |= {"两": Decimal(2), "半": Decimal("0.5")}
# So many points, but not minutes or a fraction. 十分 and 三分 are also plain words, so a numeral needs a verb.
POINTS = (
    rf"(?P<amount>(?<![\d.．]){_NUMBER}|(?<=[得给扣计记按各共点条项个处])[{''.join(_NUMERALS)}])\s?"
    r"(?:分(?![钟贝米之子母数秒钱解配析布别成类段泌裂离重必困显\d]|为(?!止))|(?:marks?|points?|pts?)\b)"
)
WEIGHT = re.compile(
    rf"[(（\[【]\s*(?:[得计给]\s*)?({_NUMBER})\s*(?:分|points?|marks?|pts?)\s*[)）\]】]"
    rf"|(?:(?<!…)…++|\.{{3,6}}|(?<!—)—++|-{{2,6}})\s?({_NUMBER})\s?分(?![\w])",
    re.IGNORECASE,
)
QUOTED = r"[“\"「‘][^“”\"「」‘’\n]{1,60}[”\"」’]"
INVITES_JUDGEMENT = re.compile(
    r"言之[有成][理据]|酌情?[给得赋计加]分|(?:合理|有道理|符合题意)[^，。]{0,4}(?:即可|均可|皆可|[给得]分)|答案不唯一|自圆其说"
    r"|开放性?试?题|其[他它余][^，。]{0,4}答案|\b(?:other|any) (?:valid|reasonable) (?:answer|point)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(rf"(?<!\d[时点度°元角])(?<![了=＝]){POINTS}", re.IGNORECASE)
_OF_MARKING = re.compile(
    r"(?<![获取供会统设估])[给得扣计记赋](?:满|全|一半的?)?分(?:$|[的者点]|即可|处理)|酌[给扣]|满分$|不[给得]$"
    r"|\b(?:no|full|half|partial) (?:credit|marks)\b",
    re.IGNORECASE,
)
_OF_ANSWERING = re.compile(
    r"^(?:[只仅若如未凡须需应可能要但]|如果|必须|至少|考生|学生|没有?){0,3}(?:回?答(?:[出对到错成全满]|[“\"「])|作答时)"
    r"|^(?:只|仅|未|漏|少|多)答|^[只仅]写|任[答写举]|任[选意][^，。]{0,3}[一二两三四五六\d][点条项个种](?:即可|均可|作答|$)"
    r"|(?:意思|大意|意对|语意|答|表述|说法|例子|举例|写出|[一二两三四五六\d][点条项])[^，。]{0,10}(?:即可|[均皆亦也]可)$"
    r"|^\w{0,4}(?<![回对问])答[“\"「]|^(?:本|此|该)小?题|错别字|不作要求|^顺序[^，。]{0,4}(?:颠倒|调换|互换)|^(?:阅卷|评卷)时|[采踩]分点"
    r"|^(?:do not |also )?(?:accept|allow|award) [\"“]|^any \w+(?: of (?:these|the following|the above))?$",
    re.IGNORECASE,
)
# In brackets a verdict on a wording needs no verb of answering.
_OF_ACCEPTING = re.compile(r"(?:即可|[均皆亦也]可以?|也对|也?算[对错]|也正确)$")
_HINTS_AT_MARKING = re.compile(r"答|[给得扣]分|即可|否则|考生|要点|酌|^但?[须需]|下同")
_CONDITION = re.compile(
    r"^(?:若|如果|如(?=[只未仅没考学答有])|只[答写有从说列判]|仅|未|没有?[答写结联]|凡|考生|答(?!案)|写[成作错]|漏|缺少|照[抄搬])"
    r"|(?<!目)的$|者$"
)
_CONSEQUENCE = re.compile(
    r"则?(?:[本该此全整]小?[题点问项]|总分|得分)?(?:最[多高]|至多|[只不扣也均可]|一律|酌|得?[0零]分|即可)"
)
_DEMAND = re.compile("能?(?:结合|联系|围绕|谈)|只要")
_AWARD = re.compile(
    rf"(?P<verb>能?(?:答[出到对]|写出|指出|说出|提到|点明))?(?P<what>.*?)[,，\s]?[可即]?[得给计]?\s?{POINTS}", re.DOTALL
)
_QUALIFIED = re.compile(
    r"每|(?:[各共扣加按只记]|最[多高]|至多|超过|满|[一二两三四五六\d][点条项个种处]|\d[-~～—至]|错误?|[为是])$|共计|[总合]计"
    r"|[本该此][题项点问空]"
)
_ABOUT_THE_ANSWER = re.compile(
    r"(?:判断|观点|结论|理由|原因|分析|论[述证据]|原理|材料|名称|解释|举例|内容|作用|手法|效果|过程|结果|公式|单位|[大句]意|部分|正确|[、和与及])+"
    r"|第.{1,3}[问点题]"
)
_ADVICE = re.compile(r"[【\[]?(?:[评给赋]分|阅卷|评卷)(?:标准|说明|细则|参考|建议|要求|提示)(?:[】\]][:：]?|[:：])")
_ASIDE = re.compile(r"备?注")
_ITEM_NUMBER = re.compile(r"\s*(?:[①-⑳⑴-⒇]|[(（]\d{1,2}[)）]|\d{1,2}[.．、)）](?!\d)|[一二三四五六七八九十]、)?\s*")
_BREAK = re.compile(
    rf"{QUOTED}|(?P<bracket>[(（【\[](?:[^()（）【】\[\]]|[(（][^()（）]{{0,20}}[)）]){{1,300}}+[)）】\]])"
    rf"|(?P<stop>[。;；!！\n]|(?<!\d)\.(?=\s|$)|[:：]|[,，](?!\s?可?[得给计]?{_NUMBER}分)|(?<=[一-鿿])[ 　]+(?=[一-鿿])"
    r"|(?<=\w)(?=[①-⑳]))"
)
_SENTENCE_STOPS = frozenset("。;；!！\n.")
_LONGEST_INSTRUCTION = 200
_LONGEST_LABEL = 10


class Instruction(NamedTuple):
    """It stood at offset `at` of the content. It is `attached` if it shared a bracket with a weight."""

    text: str
    at: int
    attached: bool = False


@dataclass(frozen=True)
class Separated:
    """`content` keeps the weights that stand beside it."""

    content: str
    instructions: tuple[Instruction, ...]


class _Clause(NamedTuple):
    """`stop` is the punctuation that ends it, unless a `bracket` of marking talk does."""

    text: str
    stop: str = ""
    bracket: str = ""

    @property
    def words(self) -> str:
        return _ITEM_NUMBER.sub("", self.text, count=1).strip()


def separate(reference: str, prompt: str, max_score: Decimal) -> Separated:
    return _Separator(prompt, max_score).run(reference)


def amount(match: re.Match[str]) -> Decimal:
    """The points that a match of `WEIGHT` or `POINTS` names."""
    written = match["amount"] if "amount" in match.re.groupindex else match[1] or match[2]
    return _NUMERALS[written] if written in _NUMERALS else Decimal(written.replace("．", "."))


def may_instruct(text: str, prompt: str) -> bool:
    """Whether text that was taken for content still sounds like marking."""
    return not _is_about_scores(prompt) and bool(
        re.search(r"(?<![\d时度])\d+\s?分$|[给扣]分(?!\w)|答[出对到]|考生[答须应]", text)
    )


def _is_about_scores(prompt: str) -> bool:
    """Whether the question is itself about points, as in a match or a class's results."""
    return bool(re.search(r"得分|扣分|积分|平均分|成绩|比分|[得扣了记]\d+分", prompt))


class _Separator:
    def __init__(self, prompt: str, max_score: Decimal) -> None:
        self._max_score, self._about_scores = max_score, _is_about_scores(prompt)
        self._content, self._instructions = "", list[Instruction]()
        self._has_content = self._has_weights = self._awards_are_content = False

    def run(self, reference: str) -> Separated:
        body, *advice = _ADVICE.split(reference, maxsplit=1)
        if advice and not any(map(str.isalnum, body.replace("略", ""))):
            body, advice = advice[0], []
        sentence: list[_Clause] = []
        for clause in self._clauses(body.rstrip("(（") if advice else body):
            sentence.append(clause)
            if clause.bracket or clause.stop in _SENTENCE_STOPS:
                self._read_sentence(sentence)
                sentence = []
        self._read_sentence(sentence)
        for text in advice:
            self._instruct(_plain_clauses(text.rstrip(")）。 \n") if body.endswith(("(", "（")) else text))
        return Separated(self._content.rstrip(), tuple(self._instructions))

    def _clauses(self, text: str) -> Iterator[_Clause]:
        start = 0
        for found in _BREAK.finditer(text):
            if found["stop"] is not None or (found["bracket"] and self._is_marking_bracket(found[0])):
                yield _Clause(text[start : found.start()], found["stop"] or "", found["bracket"] or "")
                start = found.end()
        yield _Clause(text[start:])

    def _is_marking_bracket(self, bracket: str) -> bool:
        return bool(WEIGHT.fullmatch(bracket) or _ADVICE.match(bracket[1:])) or any(
            self._instructs(clause.words, in_brackets=True) or _OF_ACCEPTING.search(clause.words)
            for clause in _plain_clauses(bracket[1:-1])
        )

    def _instructs(self, words: str, *, in_brackets: bool = False) -> bool:
        words = WEIGHT.sub("", words)
        if len(words) > _LONGEST_INSTRUCTION:
            return False
        if _OF_ANSWERING.search(words) or INVITES_JUDGEMENT.search(words):
            return True
        if self._about_scores and not in_brackets and not re.match("每[点条]|判断|结论", words):
            return False
        named = _AMOUNT.search(words)
        # In English a point is many things besides a mark.
        if named and words.isascii():
            return in_brackets or bool(re.search(r"(?i)\bmarks?\b|(?:points?|pts?) (?:for )?each", words))
        is_plausible = named and (in_brackets or amount(named) <= self._max_score or _QUALIFIED.search(words))
        return bool(is_plausible or _OF_MARKING.search(words))

    def _read_sentence(self, clauses: Sequence[_Clause]) -> None:
        clauses = [self._with_weight(clause) for clause in clauses]
        flags = self._instructing(clauses)
        pending: list[_Clause] = []
        for clause, instructs in zip(clauses, flags, strict=True):
            if instructs:
                pending.append(clause)
                continue
            self._instruct(pending)
            pending = []
            self._content += clause.text + clause.stop
            self._has_content |= any(map(str.isalnum, clause.words))
        self._instruct(pending)
        if pending and not all(flags):
            self._content = self._content.rstrip(",，") + pending[-1].stop
        if clauses and clauses[-1].bracket:
            self._read_bracket(clauses[-1].bracket)

    def _with_weight(self, clause: _Clause) -> _Clause:
        """Rewrite 答出光合作用得2分 as 光合作用（2分）, unless it speaks of content that stands elsewhere."""
        award = _AWARD.fullmatch(clause.words) if self._instructs(clause.words) else None
        if not award or clause.words.isascii():
            return clause
        what = award["what"].strip()
        if _QUALIFIED.search(what) or _CONDITION.search(what) or self._instructs(what):
            return clause
        is_label = len(what) <= _LONGEST_LABEL and not self._has_weights and self._content.rstrip().endswith("。")
        is_breakdown = award["verb"] or is_label or re.fullmatch(QUOTED, what)
        if what and (_ABOUT_THE_ANSWER.fullmatch(what) or f"{what}：" in self._content):
            return clause
        if what and is_breakdown and self._has_content and not self._awards_are_content:
            return clause
        self._has_weights, self._awards_are_content = True, self._awards_are_content or bool(is_breakdown)
        number = clause.text[: clause.text.index(clause.words)]
        what = what[1:-1] if re.fullmatch(QUOTED, what) else what
        return clause._replace(text=f"{number}{what}（{amount(award)}分）")

    def _instructing(self, clauses: Sequence[_Clause]) -> list[bool]:
        """Which clauses of a sentence instruct: those that say so, the conditions before them, and what runs on."""
        flags = [self._instructs(clause.words) for clause in clauses]
        if flags == [True] and WEIGHT.fullmatch(clauses[0].bracket) and INVITES_JUDGEMENT.search(clauses[0].words):
            # With a weight of its own it is a part of the answer, for a person to judge.
            return [False]
        follows_content = self._has_content and not self._content.rstrip(" ").endswith((";", "；", ":", "："))
        stands_apart = follows_content and bool(clauses) and clauses[0].words == clauses[0].text.strip()
        if stands_apart and _ASIDE.fullmatch(clauses[0].words):
            return [True] * len(clauses)
        condition = None
        for at, clause in enumerate(clauses):
            if not flags[at]:
                is_condition = _CONDITION.search(clause.words) and not WEIGHT.search(clause.text)
                condition = at if condition is None and is_condition else condition
                continue
            follows_a_case = stands_apart and at > 0 and clauses[at - 1].words.endswith(("的", "者")) and condition == 0
            if at and not flags[at - 1] and (follows_a_case or _CONSEQUENCE.match(clause.words)):
                first = 0 if stands_apart and at <= 2 else at if condition is None or at - condition > 3 else condition
                flags[first:at] = [True] * (at - first)
            elif at == 1 and stands_apart and INVITES_JUDGEMENT.search(clause.words):
                flags[0] |= bool(_DEMAND.match(clauses[0].words))
            elif at == 1 and len(clauses[0].words) <= 2 and re.fullmatch("注意?|说明|要求", clauses[0].words):
                flags[0] = True
            condition = None
        for at, clause in enumerate(clauses[1:], 1):
            runs_on = stands_apart and flags[0] and clauses[at - 1].stop not in ":："
            if flags[at - 1] and clause.words == clause.text.strip() and not WEIGHT.search(clause.text):
                flags[at] |= bool(runs_on or _HINTS_AT_MARKING.search(clause.words))
        return flags

    def _read_bracket(self, bracket: str) -> None:
        # In （任答两点，4分） the amount is the weight of what precedes, not what the instruction awards.
        clauses = _plain_clauses(re.sub(rf"(?<![的者])[,，](?={_NUMBER}分)", "；", _ADVICE.sub("", bracket[1:-1])))
        awards = [_AWARD.fullmatch(clause.words) for clause in clauses]
        weights = [award for award in awards if award and not award["what"]]
        if len(clauses) == 1 and (award := awards[0]) and not weights and self._describes_a_weight(award):
            weights = [award]
        for weight in weights[:1]:
            self._content += f"（{amount(weight)}分）"
            self._has_weights = True
            del clauses[awards.index(weight)]
        self._instruct(clauses, attached=bool(weights))

    def _describes_a_weight(self, award: re.Match[str]) -> bool:
        """Whether the bracket is like （观点2分） straight after the view that it weighs."""
        is_beside = self._has_weights or not self._content.rstrip().endswith("。")
        return is_beside and not award["verb"] and bool(_ABOUT_THE_ANSWER.fullmatch(award["what"]))

    def _instruct(self, clauses: Sequence[_Clause], *, attached: bool = False) -> None:
        """An instruction runs to the clause that says what is earned."""
        text = ""
        for at, clause in enumerate(clauses, 1):
            words = clause.words if not text else clause.text.strip()
            if not text and clause.stop in (":", "：") and re.fullmatch("备?注意?|说明", words):
                continue
            text += words
            counts = "任" in words and at < len(clauses) and clauses[at].words.startswith(("每", "共"))
            concludes = counts or any(pattern.search(words) for pattern in (_AMOUNT, _OF_MARKING, _OF_ACCEPTING))
            if concludes or clause.stop in _SENTENCE_STOPS or at == len(clauses):
                if any(map(str.isalnum, text)):
                    self._instructions.append(Instruction(text, len(self._content), attached))
                text = ""
            else:
                text += clause.stop


def _plain_clauses(text: str) -> list[_Clause]:
    stops = [found for found in _BREAK.finditer(text) if found["stop"] is not None]
    starts = [0, *(found.end() for found in stops)]
    clauses = [_Clause(text[start : found.start()], found[0]) for start, found in zip(starts, stops, strict=False)]
    return [clause for clause in (*clauses, _Clause(text[starts[-1] :])) if clause.text.strip()]
