from django.urls import path

from grading_site.exams.views import arranging, courses, exams, paper, rubric_rows, structure, tags

app_name = "exams"
urlpatterns = [
    path("courses/", courses.home, name="home"),
    path("courses/<int:course_id>/", courses.course, name="course"),
    path("courses/<int:course_id>/delete/", courses.delete, name="delete_course"),
    path("courses/<int:course_id>/restore/", courses.restore, name="restore_course"),
    path("exams/<int:exam_id>/", paper.paper, name="exam"),
    path("exams/<int:exam_id>/settings/", exams.settings, name="settings"),
    path("exams/<int:exam_id>/copy/", exams.copy, name="copy"),
    path("exams/<int:exam_id>/tags/", tags.tags, name="tags"),
    path("exams/<int:exam_id>/publish/", exams.publish, name="publish"),
    path("exams/<int:exam_id>/delete/", exams.delete, name="delete"),
    path("exams/<int:exam_id>/restore/", exams.restore, name="restore"),
    path("questions/rubric-rows/", rubric_rows.rubric_rows, name="rubric_rows"),
    path("questions/<int:question_id>/arrange/", arranging.question, name="arrange_question"),
    path("questions/<int:question_id>/restore/", arranging.restore, name="restore_question"),
    path("exams/<int:exam_id>/sections/new/", structure.new_section, name="new_section"),
    path("sections/<int:section_id>/edit/", structure.edit_section, name="edit_section"),
    path("sections/<int:section_id>/arrange/", arranging.section, name="arrange_section"),
    path("exams/<int:exam_id>/materials/new/", structure.new_material, name="new_material"),
    path("materials/<int:material_id>/edit/", structure.edit_material, name="edit_material"),
    path("materials/<int:material_id>/arrange/", arranging.material, name="arrange_material"),
    path("exams/<int:exam_id>/pictures/", paper.add_picture, name="add_picture"),
]
