from django.urls import path

from grading_site.grading.desk.views import answers, blank_wordings, desk, groups, overview, ticks

urlpatterns = [
    path("exams/<int:exam_id>/marking/", overview.overview, name="overview"),
    path("questions/<int:question_id>/desk/", desk.desk, name="desk"),
    path("questions/<int:question_id>/desk/status/", desk.status, name="status"),
    path("questions/<int:question_id>/desk/undo/", desk.undo_last, name="undo"),
    path("questions/<int:question_id>/desk/sum/", ticks.tick_sum, name="tick_sum"),
    path("questions/<int:question_id>/wordings/", desk.add_wording, name="add_wording"),
    path("questions/<int:question_id>/blanks/", blank_wordings.wordings, name="wordings"),
    path("answers/<int:answer_id>/wordings/", blank_wordings.answer_wordings, name="answer_wordings"),
    path("questions/<int:question_id>/answers/", answers.answers, name="answers"),
    path("questions/<int:question_id>/groups/", groups.groups, name="groups"),
    path("answers/<int:answer_id>/", answers.answer, name="answer"),
    # By a member, because a group's own id does not outlast regrading.
    path("answers/<int:answer_id>/group/", groups.group, name="group"),
]
