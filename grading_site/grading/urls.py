from django.urls import include, path

from grading_site.grading.careful.views import language_model

app_name = "grading"
urlpatterns = [
    path("", include("grading_site.grading.desk.urls")),
    path("", include("grading_site.grading.rubrics.urls")),
    path("exams/<int:exam_id>/language-model/", language_model, name="llm"),
]
