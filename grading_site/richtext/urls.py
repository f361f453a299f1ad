from django.urls import path

from grading_site.richtext import views

app_name = "richtext"
urlpatterns = [path("formulas/", views.formulas, name="formulas")]
