from django.urls import include, path

from grading_site.grading.careful.views import language_model
from grading_site.grading.reuse import views as reuse

app_name = "grading"
urlpatterns = [
    path("", include("grading_site.grading.desk.urls")),
    path("", include("grading_site.grading.rubrics.urls")),
    path("exams/<int:exam_id>/language-model/", language_model, name="llm"),
    path("exams/<int:exam_id>/earlier-questions/", reuse.earlier_questions, name="earlier_questions"),
    path("questions/<int:question_id>/earlier-marks/", reuse.switch, name="earlier_marks"),
]
