from django.urls import path

from grading_site.grading.rubrics import views

urlpatterns = [
    path("exams/<int:exam_id>/questions/new/", views.new_question, name="new_question"),
    path("questions/<int:question_id>/edit/", views.edit_question, name="rubric"),
    path("questions/<int:question_id>/preview/<uuid:job_id>/", views.preview, name="rubric_preview"),
    path("trials/<uuid:job_id>/", views.trials, name="rubric_trials"),
    path("drafts/<uuid:job_id>/", views.draft, name="rubric_draft"),
]
