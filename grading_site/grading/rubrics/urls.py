from django.urls import path

from grading_site.grading.rubrics import views

urlpatterns = [
    path("questions/<int:question_id>/rubric/", views.rubric, name="rubric"),
    path("questions/<int:question_id>/rubric/rearrange/", views.rearrange, name="rubric_rearrange"),
    path("questions/<int:question_id>/rubric/check/", views.check, name="rubric_check"),
    path("questions/<int:question_id>/rubric/try/", views.try_answers, name="rubric_try"),
    path("questions/<int:question_id>/rubric/try/<uuid:job_id>/", views.trials, name="rubric_trials"),
    path("questions/<int:question_id>/rubric/save/", views.save, name="rubric_save"),
    path("questions/<int:question_id>/rubric/preview/<uuid:job_id>/", views.preview, name="rubric_preview"),
]
