"""Comparing two words, terms or sentences by any method, and showing why."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from termsim_engine.lexicons.hownet import HowNet, Sense
from termsim_engine.similarity import terms
from termsim_engine.similarity.blend import Pairs, blend, meanings, measure_signals
from termsim_engine.similarity.concepts import Concepts, by_depth_and_density, by_distance
from termsim_engine.similarity.explanation import (
    LONGEST_TEXT,
    ArcPair,
    CilinExplanation,
    CilinWord,
    DependencyExplanation,
    Explanation,
    HowNetExplanation,
    Pair,
    SememePair,
    SenseMatch,
    SensePart,
    SimilarityMethod,
)
from termsim_engine.similarity.language import Language, needed
from termsim_engine.similarity.sentences import sentence_matcher
from termsim_engine.similarity.tuples import arc_similarities, match_tuples
from termsim_engine.text.normalize import fold

_PAIRINGS = {SimilarityMethod.CILIN_GREEDY: terms.greedy, SimilarityMethod.CILIN_ALIGNMENT: terms.alignment}
_MEASURES = {SimilarityMethod.HOWNET_DISTANCE: by_distance, SimilarityMethod.HOWNET_DEPTH_DENSITY: by_depth_and_density}
_NEEDS = {
    **dict.fromkeys(_PAIRINGS, "cilin"),
    **dict.fromkeys(_MEASURES, "hownet"),
    SimilarityMethod.DEPENDENCY: "parser",
    SimilarityMethod.DEPENDENCY_ONE_TO_ONE: "parser",
    SimilarityMethod.MEANING: "encoder",
}
_PLACES = 6


def similarities(pairs: Pairs, method: SimilarityMethod, language: Language) -> list[float]:
    """From 0 to 1. By every method a text scores 1 against itself, and an empty one 0 against anything.

    Raises ResourceMissing if the method's own resource is absent, and ValueError for a text over LONGEST_TEXT.
    """
    prepared = [(_prepare(first), _prepare(second)) for first, second in pairs]
    differing = [pair for pair in dict.fromkeys(prepared) if all(pair) and pair[0] != pair[1]]
    values = dict(zip(differing, _compare(differing, SimilarityMethod(method), language), strict=True))
    return [round(values.get(pair, float(all(pair))), _PLACES) for pair in prepared]


def explain(first: str, second: str, language: Language) -> Explanation:
    """Every method's value and its workings. The texts may be of up to LONGEST_TEXT characters."""
    methods = [method for method in SimilarityMethod if _NEEDS.get(method) not in language.without]
    values = {method: similarities([(first, second)], method, language)[0] for method in methods}
    first, second = _prepare(first), _prepare(second)
    return Explanation(
        first=first,
        second=second,
        values=values,
        blend=blend(measure_signals([(first, second)], language)[0]) if first and second else (),
        cilin=_explain_cilin(first, second, language),
        hownet=_explain_hownet(first, second, language),
        dependency=_explain_dependency(first, second, language),
    )


def _prepare(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"A text to compare may have {LONGEST_TEXT} characters, and this one has {len(text)}.")
    return " ".join(fold(text).split())


def _compare(pairs: Pairs, method: SimilarityMethod, language: Language) -> list[float]:
    if method is SimilarityMethod.DEFAULT:
        return [sum(part.value * part.weight for part in blend(each)) for each in measure_signals(pairs, language)]
    if method is SimilarityMethod.MEANING:
        return meanings(pairs, needed(language.encoder, "encoder"))
    if method in _PAIRINGS:
        cilin = needed(language.cilin, "cilin")
        split = ([terms.split_term(text, cilin) for text in pair] for pair in pairs)
        return [terms.match_terms(first, second, cilin, _PAIRINGS[method]).value for first, second in split]
    if method in _MEASURES:
        concepts = Concepts(needed(language.hownet, "hownet"), _MEASURES[method])
        return [fmean([match.value for match in _match_senses(*pair, concepts, language)] or [0]) for pair in pairs]
    texts = [text for pair in pairs for text in pair]
    if method is SimilarityMethod.PAPER:
        matcher = sentence_matcher(language)
        sentences = matcher.read(texts)
        return list(map(matcher.coverage, sentences[::2], sentences[1::2]))
    arcs = [tree.arcs for tree in needed(language.parser, "parser").parse(texts)]
    one_to_one = method is SimilarityMethod.DEPENDENCY_ONE_TO_ONE
    return [match_tuples(each, one_to_one=one_to_one).value for each in map(arc_similarities, arcs[::2], arcs[1::2])]


def _explain_cilin(first: str, second: str, language: Language) -> CilinExplanation | None:
    if not (cilin := language.cilin):
        return None
    ones, others = terms.split_term(first, cilin), terms.split_term(second, cilin)

    def coded(words: Sequence[str]) -> tuple[CilinWord, ...]:
        return tuple(CilinWord(text=word, codes=cilin.codes(word)) for word in words)

    def paired(pairing: terms.Pairing) -> tuple[Pair, ...]:
        pairs = terms.match_terms(ones, others, cilin, pairing).pairs
        return tuple(Pair(first=i, second=j, value=terms.word_similarity(ones[i], others[j], cilin)) for i, j in pairs)

    return CilinExplanation(
        first=coded(ones), second=coded(others), greedy=paired(terms.greedy), alignment=paired(terms.alignment)
    )


def _explain_hownet(first: str, second: str, language: Language) -> HowNetExplanation | None:
    if not language.hownet:
        return None
    return HowNetExplanation(
        distance=tuple(_match_senses(first, second, Concepts(language.hownet, by_distance), language)),
        depth_density=tuple(_match_senses(first, second, Concepts(language.hownet, by_depth_and_density), language)),
    )


def _match_senses(first: str, second: str, concepts: Concepts, language: Language) -> Iterator[SenseMatch]:
    """Each word of the first text with its closest in the second. A word that HowNet lacks matches only itself."""
    if first in concepts.hownet and second in concepts.hownet:
        ones, others = [first], [second]
    else:
        ones, others = (_hownet_words(text, concepts.hownet, language) for text in (first, second))
    candidates = dict.fromkeys(others)
    for word in ones:
        values = {word: 1.0} if word in candidates else {each: concepts.words(word, each) or 0.0 for each in candidates}
        closest = max(values, key=values.__getitem__, default="")
        if not (senses := concepts.best_senses(word, closest)):
            yield SenseMatch(first=word, second=word if word == closest else "", value=float(word == closest))
            continue
        one, other, value = senses
        yield SenseMatch(
            first=word,
            second=closest,
            value=value,
            first_definition=one.definition,
            second_definition=other.definition,
            sememes=tuple(_sememe_pairs(one, other, concepts)),
        )


def _hownet_words(text: str, hownet: HowNet, language: Language) -> list[str]:
    """A compound term is cut in two, so that its parts can meet the other text's. So is a word that HowNet lacks."""
    words = []
    for word in [text] if text in hownet else language.segmenter.words(text):
        cuts = ([word[:at], word[at:]] for at in range(2, len(word) - 1) if word == text or word not in hownet)
        words += next((parts for parts in cuts if all(part in hownet for part in parts)), [word])
    return words


def _sememe_pairs(first: Sense, second: Sense, concepts: Concepts) -> Iterator[SememePair]:
    def parts(sense: Sense) -> dict[tuple[SensePart, str], tuple[str, ...]]:
        return {
            (SensePart.HEAD, ""): (sense.head,),
            (SensePart.PLAIN, ""): sense.plain,
            **{(SensePart.RELATION, key): items for key, items in sense.relations},
            **{(SensePart.SYMBOL, key): items for key, items in sense.symbols},
        }

    ones, others = parts(first), parts(second)
    for part, key in ones | others:
        for one, other, value in concepts.pair_up(ones.get((part, key), ()), others.get((part, key), ())):
            yield SememePair(part=part, key=key, first=one, second=other, value=value)


def _explain_dependency(first: str, second: str, language: Language) -> DependencyExplanation | None:
    if not language.parser:
        return None
    one, other = language.parser.parse([first, second])
    ones, others, one_ends, other_ends = one.arcs, other.arcs, one.dependents, other.dependents

    def paired(one_to_one: bool) -> tuple[ArcPair, ...]:
        return tuple(
            ArcPair(first=ones[i], second=others[j], first_node=one_ends[i], second_node=other_ends[j], value=value)
            for i, j, value in match_tuples(arc_similarities(ones, others), one_to_one=one_to_one).pairs
        )

    return DependencyExplanation(first=one, second=other, pairs=paired(False), one_to_one=paired(True))
