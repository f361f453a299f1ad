from grading_site.grading.models.grades import Assessment, Grade, Group, QuestionState
from grading_site.grading.models.marks import Mark, Score
from grading_site.grading.models.places import Place, Sighting
from grading_site.grading.models.previews import TrialAssessment
from grading_site.grading.models.releases import Appeal, Release, ReleasedScore

__all__ = [
    "Appeal",
    "Assessment",
    "Grade",
    "Group",
    "Mark",
    "Place",
    "QuestionState",
    "Release",
    "ReleasedScore",
    "Score",
    "Sighting",
    "TrialAssessment",
]
