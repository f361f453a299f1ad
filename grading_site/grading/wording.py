"""The engine's findings in words. No model is imported, so the command line can use this too."""

from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from termsim_engine.scoring.evidence import Doubt, Match, Outcome, PointEvidence

NAMED_POINTS = 3

DOUBTS = {
    Doubt.NEGATED: _("It seems to deny a point"),
    Doubt.ANTONYM: _("It seems to say the opposite"),
    Doubt.CONTRADICTS: _("It seems to contradict a point"),
    Doubt.SWAPPED: _("The roles seem swapped"),
    Doubt.WRONG_NUMBER: _("A number differs"),
    Doubt.WRONG_FORMULA: _("A formula differs"),
    Doubt.WRONG_VERDICT: _("Its true-or-false verdict is wrong"),
    Doubt.FORFEITED: _("It uses a wording that forfeits a point"),
    Doubt.COPIED_QUESTION: _("It mostly copies the question"),
    Doubt.COPIED_MATERIAL: _("It copies out the material"),
    Doubt.SHUFFLED: _("Its words are out of order"),
    Doubt.KEYWORD_LIST: _("It looks like a list of keywords"),
    Doubt.GIVES_ORDERS: _("It seems to give orders to its marker, so the language model's view is not used"),
    Doubt.UNSUPPORTED: _("The language model would credit it, but it seems to be off the topic"),
    Doubt.PERSON_ONLY: _("A point is for a person to judge"),
    Doubt.NO_STANDARD: _("There is no standard answer"),
    Doubt.UNCHECKED_RUBRIC: _("The drafted scoring points need a teacher's check"),
    Doubt.UNFORESEEN: _("The key allows other answers, and this may be one"),
    Doubt.NEAR_KEY: _("It is near the key"),
    Doubt.OTHER_ORDER: _("Its blanks are in another order"),
    Doubt.HANDWRITING: _("The scan or photo may have been misread"),
    Doubt.UNREADABLE: _("The answer could not be read"),
    Doubt.UNCERTAIN: _("The machine is unsure"),
}
OUTCOMES = {
    Outcome.MET: _("Met"),
    Outcome.PARTLY: _("Partly met"),
    Outcome.MISSED: _("Missed"),
    Outcome.CONTRADICTED: _("Contradicted"),
}

# Matches this close together are quoted as one phrase.
QUOTED_GAP = 6
QUOTED_CHARS = 60


def reason_for(point: PointEvidence, text: str) -> str:
    """Why a point earned what it did, quoting the answer `text` where it speaks of the point."""
    if point.doubt is Doubt.PERSON_ONLY and not point.earned:
        return gettext("For the teacher to judge")
    words = _quotation(point.matches, text)
    quoting = {
        Outcome.MET: gettext("Met by “%(words)s”"),
        Outcome.PARTLY: gettext("“%(words)s” gives only part of this point"),
        Outcome.MISSED: gettext("“%(words)s” is too little to earn this point"),
        Outcome.CONTRADICTED: gettext("“%(words)s” goes against this point"),
    }
    reason = quoting[point.outcome] % {"words": words} if words else str(OUTCOMES[point.outcome])
    limited = {Outcome.MET: point.earned < point.weight, Outcome.PARTLY: not point.earned}.get(point.outcome)
    return f"{reason} · {gettext('limited by the rubric')}" if limited else reason


def adjustment_reason(is_rounding: bool) -> str:
    return gettext("Rounding") if is_rounding else gettext("Similar answers were marked so")


def _quotation(matches: Sequence[Match], text: str) -> str:
    spans: list[list[int]] = []
    for match in sorted(matches, key=lambda match: match.start):
        if spans and match.start <= spans[-1][1] + QUOTED_GAP:
            spans[-1][1] = max(spans[-1][1], match.end)
        else:
            spans.append([match.start, match.end])
    return Truncator("……".join(filter(None, (text[start:end] for start, end in spans)))).chars(QUOTED_CHARS)


def group_name(has: Sequence[str], lacks: Sequence[str], phrase: str) -> str:
    """Name a group by its typical phrase, and by the scoring points that all its members have or lack."""
    parts = [f"“{Truncator(phrase).chars(30)}”"] if phrase else []
    if has and not lacks:
        parts.append(gettext("Has %(has)s") % {"has": _listed(has)})
    elif lacks and not has:
        parts.append(gettext("Lacks %(lacks)s") % {"lacks": _listed(lacks)})
    elif has:
        parts.append(gettext("Has %(has)s; lacks %(lacks)s") % {"has": _listed(has), "lacks": _listed(lacks)})
    return " · ".join(parts) or gettext("Like answers")


def _listed(points: Sequence[str]) -> str:
    named = [f"「{Truncator(text).chars(14)}」" for text in points[:NAMED_POINTS]]
    return "".join(named) + ("…" if len(points) > NAMED_POINTS else "")
