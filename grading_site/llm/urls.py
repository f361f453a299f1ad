from django.urls import path

from grading_site.llm import views

app_name = "llm"
urlpatterns = [
    path("language-model/", views.connection, name="connection"),
    path("language-model/tests/<uuid:job_id>/", views.test, name="test"),
]
