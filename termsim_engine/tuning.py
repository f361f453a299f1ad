"""The grader's weights and thresholds. They were chosen by trial on the marked sets that docs/grading.md lists.

Fitted coefficients are in `scoring/credit.json`, `scoring/head.json` and `learning/review.json`. Limits on time and
memory stay beside the code that they bound, and the published methods keep their papers' values.
"""

from decimal import Decimal

# Drafting
VERDICT_SHARE = 0.4  # a verdict's share of the question, if no weight is written
RESULT_SHARE = 0.7  # the final value's, where the question asks for nothing else
KEY_MUST_EARN = Decimal("0.9")  # a draft is doubted if its own standard answer earns less

# A rubric's terms: a plain word's importance is about 1
GIVEN_IMPORTANCE = 0.2  # a word that the question gives away
ILLUSTRATION_IMPORTANCE = 0.3  # a word of an example
NAME_IMPORTANCE = 2.0  # points this light are a list of names
STATEMENT_IMPORTANCE = 3.2  # points this heavy are statements

# The strength of a hit on a term: the term itself is 1
SYNONYM_STRENGTH = 0.9
OPPOSITE_STRENGTH = 0.85
ABBREVIATION_STRENGTH = 0.8
WEAKEST_HIT = 0.2
SURE_HIT = 0.7
GOOD_HIT = 0.5  # also the fit from which a clause is checked for swaps
DISTANT_HIT = 0.5  # the weakest that counts from another clause
BEYOND_WEAKER_HIT = 0.5  # the weakest, and the share of terms, that goes beyond a weaker wording
SHOWN_HIT = 0.5  # the weakest that is marked in the answer
RUNNER_UP_GAP = 0.25  # a word stands for no term this much weaker than its best
UNLIKE_COSINE = 0.55  # two words' vectors count for nothing up to this
ALIKE_COSINE = 0.95  # and in full from this

# Matching a clause to a span: its fit runs from 0 to 1
NEXT_CLAUSE_CREDIT = 0.8  # what a hit keeps in the neighbouring clause
ELSEWHERE_CREDIT = 0.4  # and further off
OTHER_TOPIC_CREDIT = 0.9  # what a span about another topic keeps
PROMISING_STRETCH = 0.55  # stretches are tried down to this share of the best one's worth
FAINT_FIT = 0.3  # below it, a clause with no free span earns nothing
EARNING_FIT = 0.5  # from it, a span's words are taken
WORD_FOR_WORD_FIT = 0.7
FORFEITING_FIT = 0.85
QUESTION_REMOVED = 0.7  # how much of the question's direction is taken out of a vector
FREE_SPAN = 0.3  # the share of a span's words that no other point may have taken
OFF_TOPIC = 0.25  # a clause earns nothing up to this sign of its topic
ON_TOPIC = 0.45  # and is not held back from this
CREDIT_MARGIN = 0.1  # the curve's ends are flattened, so that a clear match earns all

# Checks
SAME_STATEMENT = 0.7  # the share of a clause that must be found for a denial to be of it
SAME_SUBJECT = 0.4  # and for another number to be a wrong one
RECITED = 0.55  # the share of an answer's words that are the rubric's, in one that recites it
COPIED_QUESTION = 0.6  # the least share of the question's length in a copy of it
COPIED_MATERIAL = 0.7  # the least share of an answer that is quoted, in a copy of the material
SHUFFLED_WORDS = 0.9  # the least share of the rubric's own words, in a shuffled answer
SHUFFLED_ORDER = 0.45  # and the most order that it keeps, between chance and the rubric's
LISTED_KEYWORDS = 0.8  # the least share of bare terms in a list of keywords
STRAY_KEYWORDS = 0.4  # and of terms that are beside the point
NEAR_IN_HAN = 0.5  # the share of characters that makes a blank near the key
NEAR_IN_LETTERS = 0.7

# The most that a clause or an answer keeps
WITH_A_TERM_CHANGED = 0.5
WITHOUT_ITS_VALUE = 0.5
WITH_HALF_A_PAIR = 0.6
SAID_AGAIN = 0.1  # where its span says another point
MAY_GO_UNSAID = 0.3  # this share of a clause can be left out at no cost
AFTER_WRONG_CONCLUSION = 0.25
AFTER_GAMING = 0.25
UNSPOKEN_VERDICT = 0.5  # what reasons earn of a verdict that they leave unsaid
GOOD_REASONS = 0.5  # if they earn this much themselves

# Outcomes, by the share that a point earns
MET = 0.85
MISSED = 0.1
UNFORESEEN_UP_TO = Decimal("0.85")  # a higher grade is not doubted for saying something else

# Entailment
PREMISE_FROM_NEIGHBOURS = 0.3  # what a phrase of a long answer gains from those beside it
PREMISE_FROM_TERMS = 0.5  # and from holding the clause's terms
ABSENT = 0.25  # a clause earns nothing up to this chance of being stated
STATED = 0.72  # and all from this
CONTRADICTED = 0.8  # the chance from which it is shown as contradicted
WORDS_IN_ENGLISH = 0.5  # the say that words keep, since hardly any labelled clause is English
LONG_ANSWER = (80, 150)  # the model misses what a long answer says, so between these lengths
WORDS_WHEN_LONG = 0.5  # the words gain this much say, where they give more

# Consensus
SMALLEST_CLASS = 10
SUPPORT_FROM_WORDING = 0.7
SUPPORT_FROM_MEANING = 2.0

# Learning: the Gaussian processes. Variances are in units of PRIOR_VARIANCE
PRIOR_VARIANCE = 0.04
PRIOR_STRENGTH = 4.0  # it counts as this many marks
NOISES = (0.08, 0.03, 0.2)  # the teacher's own inconsistency, the likeliest first
# Each row weights the similarities that a teacher may go by: characters, phrases, meaning and clauses earned.
BLENDS = ((0.6, 0.25, 0.2, 0.2), (1.0, 0.4, 0.07, 0.1), (0.2, 0.1, 0.5, 0.1), (0.3, 0.1, 0.1, 0.6))
LENIENCE_VARIANCE = 0.5
LENIENCE_VARIANCE_WITHOUT_STANDARD = 1.0
RUBRIC_VARIANCE = 4.0  # trust in the rubric
SOURCE_VARIANCES = (1.0, 3.0)  # trust in words, and in entailment against a language model of unknown worth
UNMATCHED_VARIANCE = 1.0  # the benefit of the doubt for words that the rubric could not place
LENGTH_VARIANCE = 0.04  # a taste for long answers
TYPICALITY_VARIANCE = 0.01  # and for typical ones
CHARACTER_REACH = 2.0  # how far apart in characters two answers are still alike
CREDIT_REACH = 0.1  # and in the clauses earned
LONGEST_PROFILE = 3.0  # an answer counts as at most this many of average length
UNSHRINK = 0.25  # how much of the regression toward the mean mark is undone
UNSHRINK_WITHOUT_STANDARD = 0.55
# How far a class's standard may be from that of its precedents, as a share of the whole variance: the likelier first.
DRIFTS = (0.02, 0.5)
OVERRULED = 0.1  # a precedent is dropped if an edit of the rubric takes its grade this much further from its mark
TAUGHT = 0.4  # ticks overrule a point once they would move it by this share of its weight

# Review, in shares of the maximum
LARGE_ERROR = 0.3 - 1e-9
RISKY = (0.35, 0.1)  # above this chance of a large error a grade is in the queue: with no marks, and once well taught
HALF_TAUGHT = 5  # after this many marks, they say as much of that chance as the assessment does
WELL_TAUGHT = 0.8  # the say that 20 marks have
NEIGHBOUR_REACH = 1 / 3  # how far off a marked answer still tells of it
PEER_REACH = 0.1  # and how far off in grade
MARKS_TO_SETTLE_A_DOUBT = 3
MARKS_TO_JUDGE_BY = 5
SECOND_LOOK_DEVIATIONS = 2.0
OUTLYING = 0.5 - 1e-9  # an outlier is this far from what the other marks suggest
OUTLYING_DEVIATIONS = 2.5
ALWAYS_OUTLYING = 0.9  # this far is enough, however unsure the grade was
OUTLYING_DEVIATIONS_WITHOUT_STANDARD = 3.5
WITNESSES = 3  # it is supported if one of this many nearest marks departs from the rubric as it does

# Grouping: how much a difference counts in wording, in meaning, in the clauses earned and in the grade
GROUPING_WITH_RUBRIC = (0.45, 0.6, 0.7, 1.2)
GROUPING_WITHOUT_RUBRIC = (0.95, 0.95, 0, 0)
DISTANCE_AT_FULL_MARKS = 0.1  # distances shrink between answers that earn everything
DISTANCE_AT_NOTHING = 2.15  # and stretch as they earn less
