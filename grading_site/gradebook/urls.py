from django.urls import path

from grading_site.gradebook.views import grid, settings

app_name = "gradebook"
urlpatterns = [
    path("my/grades/", grid.own, name="own"),
    path("courses/<int:course_id>/gradebook/", grid.show, name="grid"),
    path("courses/<int:course_id>/gradebook/scores/", grid.enter, name="enter"),
    path("courses/<int:course_id>/gradebook/export/", grid.export, name="export"),
    path("courses/<int:course_id>/gradebook/settings/", settings.edit, name="settings"),
    path("courses/<int:course_id>/gradebook/columns/", settings.add_column, name="add_column"),
    path("columns/<int:column_id>/delete/", settings.remove_column, name="delete_column"),
]
