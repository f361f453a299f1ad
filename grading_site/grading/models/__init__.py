from grading_site.grading.models.desks import DeskState, SeenGrade
from grading_site.grading.models.grades import Assessment, Consulting, Grade, Group, Judging, QuestionState
from grading_site.grading.models.inferences import Inference
from grading_site.grading.models.marks import AnswerStanding, Mark
from grading_site.grading.models.precedents import Precedent
from grading_site.grading.models.previews import TrialAssessment
from grading_site.grading.models.releases import Appeal, Release, ReleasedScore

__all__ = [
    "AnswerStanding",
    "Appeal",
    "Assessment",
    "Consulting",
    "DeskState",
    "Grade",
    "Group",
    "Inference",
    "Judging",
    "Mark",
    "Precedent",
    "QuestionState",
    "Release",
    "ReleasedScore",
    "SeenGrade",
    "TrialAssessment",
]
