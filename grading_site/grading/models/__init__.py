from grading_site.grading.models.desks import DeskState, SeenGrade
from grading_site.grading.models.grades import Assessment, Grade, Group, QuestionState
from grading_site.grading.models.marks import AnswerStanding, Mark
from grading_site.grading.models.previews import TrialAssessment
from grading_site.grading.models.releases import Appeal, Release, ReleasedScore

__all__ = [
    "AnswerStanding",
    "Appeal",
    "Assessment",
    "DeskState",
    "Grade",
    "Group",
    "Mark",
    "QuestionState",
    "Release",
    "ReleasedScore",
    "SeenGrade",
    "TrialAssessment",
]
