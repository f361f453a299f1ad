from django.urls import path

from grading_site.scans.views import printing

app_name = "scans"
urlpatterns = [
    path("exams/<int:exam_id>/print/", printing.paper, name="paper"),
]
