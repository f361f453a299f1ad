from django.urls import include, path

from grading_site import views

handler404 = views.not_found
urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("pictures/<slug:digest>/", views.picture, name="picture"),
    path("language/", views.choose_language, name="language"),
    path("", include("grading_site.richtext.urls")),
    path("", include("grading_site.accounts.urls")),
    path("", include("grading_site.exams.urls")),
    path("", include("grading_site.llm.urls")),
    path("", include("grading_site.attempts.urls")),
    path("", include("grading_site.grading.urls")),
    path("", include("grading_site.grading.release.urls")),
    path("", include("grading_site.imports.urls")),
    path("", include("grading_site.reports.urls")),
    path("", include("grading_site.gradebook.urls")),
    path("", include("grading_site.scans.urls")),
    path("", include("grading_site.api.urls")),
]
