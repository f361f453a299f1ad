from django.urls import include, path

app_name = "grading"
urlpatterns = [
    path("", include("grading_site.grading.desk.urls")),
    path("", include("grading_site.grading.rubrics.urls")),
]
