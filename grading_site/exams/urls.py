from django.urls import path

from grading_site.exams.views import courses, exams, questions

app_name = "exams"
urlpatterns = [
    path("courses/", courses.home, name="home"),
    path("courses/<int:course_id>/", courses.course, name="course"),
    path("courses/<int:course_id>/delete/", courses.delete, name="delete_course"),
    path("courses/<int:course_id>/restore/", courses.restore, name="restore_course"),
    path("exams/<int:exam_id>/", exams.exam, name="exam"),
    path("exams/<int:exam_id>/settings/", exams.settings, name="settings"),
    path("exams/<int:exam_id>/copy/", exams.copy, name="copy"),
    path("exams/<int:exam_id>/publish/", exams.publish, name="publish"),
    path("exams/<int:exam_id>/delete/", exams.delete, name="delete"),
    path("exams/<int:exam_id>/restore/", exams.restore, name="restore"),
    path("exams/<int:exam_id>/questions/new/", questions.new_question, name="new_question"),
    path("questions/<int:question_id>/edit/", questions.edit_question, name="edit_question"),
    path("questions/<int:question_id>/arrange/", questions.arrange_question, name="arrange_question"),
    path("questions/<int:question_id>/restore/", questions.restore_question, name="restore_question"),
    path("pictures/<int:picture_id>/", exams.picture, name="picture"),
]
