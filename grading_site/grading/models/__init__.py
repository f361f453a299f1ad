from grading_site.grading.models.grades import Assessment, Grade, Group, QuestionState
from grading_site.grading.models.marks import AnswerStanding, Mark
from grading_site.grading.models.places import Place, Sighting
from grading_site.grading.models.previews import TrialAssessment
from grading_site.grading.models.releases import Appeal, Release, ReleasedScore

__all__ = [
    "AnswerStanding",
    "Appeal",
    "Assessment",
    "Grade",
    "Group",
    "Mark",
    "Place",
    "QuestionState",
    "Release",
    "ReleasedScore",
    "Sighting",
    "TrialAssessment",
]
