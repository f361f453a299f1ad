from django.urls import path

from grading_site.imports.views import downloads, paper, starting, strays, upload

app_name = "imports"
urlpatterns = [
    path("import/", starting.quick, name="quick"),
    path("courses/<int:course_id>/import/paper/", starting.paper, name="paper"),
    path("courses/<int:course_id>/import/roster/", starting.roster, name="roster"),
    path("courses/<int:course_id>/import/scores/", starting.term_scores, name="term_scores"),
    path("exams/<int:exam_id>/import/questions/", starting.more_questions, name="more_questions"),
    path("exams/<int:exam_id>/import/responses/", starting.responses, name="responses"),
    path("uploads/<uuid:upload_id>/", upload.show, name="upload"),
    path("uploads/<uuid:upload_id>/progress/", upload.progress, name="progress"),
    path("uploads/<uuid:upload_id>/replace/", upload.replace, name="replace"),
    path("uploads/<uuid:upload_id>/again/", upload.again, name="again"),
    path("uploads/<uuid:upload_id>/discard/", upload.discard, name="discard"),
    path("uploads/<uuid:upload_id>/picture/", paper.add_picture, name="add_picture"),
    path("uploads/<uuid:upload_id>/answers/", paper.add_answers, name="add_answers"),
    path("uploads/<uuid:upload_id>/model/", paper.ask_model, name="ask_model"),
    path("uploads/<uuid:upload_id>/stop/", paper.stop, name="stop"),
    path("students/<int:student_id>/number/", strays.renumber, name="renumber"),
    path("attempts/<int:attempt_id>/move/", strays.paper, name="stray"),
    path("exams/<int:exam_id>/export/paper/", downloads.paper, name="export_paper"),
    path("exams/<int:exam_id>/export/responses/", downloads.responses, name="export_responses"),
    path("courses/<int:course_id>/export/roster/", downloads.roster, name="export_roster"),
    path("import/templates/paper/", downloads.blank, {"kind": "paper"}, name="paper_template"),
    path("import/templates/roster/", downloads.blank, {"kind": "roster"}, name="roster_template"),
    path("import/templates/responses/", downloads.blank, {"kind": "answers"}, name="responses_template"),
]
