from grading_site.grading.models.grades import Assessment, Grade, Group, QuestionState
from grading_site.grading.models.marks import Mark, Score
from grading_site.grading.models.releases import ReleasedScore

__all__ = ["Assessment", "Grade", "Group", "Mark", "QuestionState", "ReleasedScore", "Score"]
