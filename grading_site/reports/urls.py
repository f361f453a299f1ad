from django.urls import path

from grading_site.reports.views import agreement, attainment, copying, exams, explorer, status

app_name = "reports"
urlpatterns = [
    path("exams/<int:exam_id>/grades/", exams.grades, name="grades"),
    path("exams/<int:exam_id>/grades.xlsx", exams.grades_export, name="grades_export"),
    path("exams/<int:exam_id>/analysis/", exams.analysis, name="analysis"),
    path("exams/<int:exam_id>/analysis.xlsx", exams.analysis_export, name="analysis_export"),
    path("exams/<int:exam_id>/copying/", copying.pairs, name="copying"),
    path("exams/<int:exam_id>/copying/notice/", copying.notice, name="copying_notice"),
    path("exams/<int:exam_id>/copying/pair/", copying.pair, name="copying_pair"),
    path("exams/<int:exam_id>/analysis.docx", attainment.document, name="analysis_document"),
    path("exams/<int:exam_id>/attainment/", attainment.attainment, name="attainment"),
    path("exams/<int:exam_id>/attainment.xlsx", attainment.attainment_export, name="attainment_export"),
    path("agreement/", agreement.whole_site, name="agreement"),
    path("agreement/courses/<int:course_id>/", agreement.course, name="course_agreement"),
    path("agreement/exams/<int:exam_id>/", agreement.exam, name="exam_agreement"),
    path("agreement/questions/<int:question_id>/", agreement.question, name="question_agreement"),
    path("agreement/answers/<int:answer_id>/", agreement.answer, name="answer_agreement"),
    path("status/", status.status, name="status"),
    path("explorer/", explorer.explorer, name="explorer"),
    path("explorer/<uuid:job_id>/", explorer.comparison, name="comparison"),
]
