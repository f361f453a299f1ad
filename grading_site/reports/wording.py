"""What the reports call things, on pages and in spreadsheets alike."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from grading_site.reports.comparisons import Kind
from termsim_engine.learning.agreement import LEAST_CORRELATION, MOST_SHIFT, Weakness
from termsim_engine.similarity.explanation import SensePart, Signal, SimilarityMethod

UNDEFINED = _("undefined")
OPTIONS = {"true": _("True"), "false": _("False"), "": _("Blank or unreadable")}

KINDS = {
    Kind.BLIND: _("Blind checks"),
    Kind.INDEPENDENT: _("Independent marks"),
    Kind.SEEN: _("Marked in sight of the grade"),
    Kind.GROUP: _("Marked by group"),
}
KIND_NOTES = {
    Kind.BLIND: _(
        "These answers were drawn at random and marked with the machine's grade hidden. "
        "They are the best evidence of how far its other grades can be trusted."
    ),
    Kind.INDEPENDENT: _(
        "These marks were imported, or given without a grade in view. Where the machine had not graded the answer "
        "first, its grade here was worked out from the other marks, with this one left out."
    ),
    Kind.SEEN: _(
        "The teacher could see the grade and may have been swayed by it, and the desk serves the hardest answers "
        "first. So these figures may be too kind or too harsh."
    ),
    Kind.GROUP: _("One decision marked many like answers here, so the figures rest on fewer judgements than n says."),
}
WEAKNESSES = {
    Weakness.QWK: f"QWK < {LEAST_CORRELATION:.2f}",
    Weakness.R: f"r < {LEAST_CORRELATION:.2f}",
    Weakness.SHIFT: f"|SMD| > {MOST_SHIFT:.2f}",
}

METHODS = {
    SimilarityMethod.DEFAULT: _("Caifen's blend"),
    SimilarityMethod.CILIN_GREEDY: _("Cilin, greedy pairing"),
    SimilarityMethod.CILIN_ALIGNMENT: _("Cilin, alignment in order"),
    SimilarityMethod.HOWNET_DISTANCE: _("HowNet, by distance"),
    SimilarityMethod.HOWNET_DEPTH_DENSITY: _("HowNet, by depth and density"),
    SimilarityMethod.DEPENDENCY: _("Dependency tuples"),
    SimilarityMethod.DEPENDENCY_ONE_TO_ONE: _("Dependency tuples, one to one"),
    SimilarityMethod.MEANING: _("Sentence encoder"),
    SimilarityMethod.PAPER: _("Greedy max-matching"),
}
SIGNALS = {
    Signal.MEANING: _("Sentence encoder"),
    Signal.SYNONYMS: _("Cilin synonyms"),
    Signal.CHARACTERS: _("Shared characters"),
    Signal.SEMEMES: _("HowNet sememes"),
    Signal.TOPIC: _("Word vectors"),
}
SENSE_PARTS = {
    SensePart.HEAD: _("First sememe"),
    SensePart.PLAIN: _("Other sememe"),
    SensePart.RELATION: pgettext_lazy("sememe", "Relation"),
    SensePart.SYMBOL: pgettext_lazy("sememe", "Symbol"),
}
RESOURCES = {
    "cilin": _("Cilin"),
    "hownet": _("HowNet"),
    "parser": _("Parser"),
    "encoder": _("Sentence encoder"),
    "entailment": _("Inference model"),
}

LABELS = {
    "option": OPTIONS,
    "kind": KINDS,
    "kind_note": KIND_NOTES,
    "weakness": WEAKNESSES,
    "method": METHODS,
    "signal": SIGNALS,
    "sense_part": SENSE_PARTS,
    "resource": RESOURCES,
}
