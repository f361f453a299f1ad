from django.urls import path

from grading_site.attempts.views import autosave, hand_ins, student, teacher

app_name = "attempts"
urlpatterns = [
    path("my/", student.home, name="home"),
    path("my/exams/<int:exam_id>/", student.sit, name="sit"),
    path("my/exams/<int:exam_id>/start/", student.start, name="start"),
    path("my/attempts/<int:attempt_id>/save/", autosave.save, name="save"),
    path("exams/<int:exam_id>/rehearse/", student.rehearse, name="rehearse"),
    path("exams/<int:exam_id>/sitting/", teacher.monitor, name="monitor"),
    path("exams/<int:exam_id>/sitting/extend/", teacher.extend_everyone, name="extend_everyone"),
    path("exams/<int:exam_id>/sitting/reopen/", teacher.reopen_timed_out, name="reopen_timed_out"),
    path("exams/<int:exam_id>/sitting/accept/", teacher.accept_late_texts, name="accept_late_texts"),
    path("exams/<int:exam_id>/sitting/export/", hand_ins.export, name="export_hand_ins"),
    path("exams/<int:exam_id>/sitting/return/", hand_ins.return_work, name="return_work"),
    path("exams/<int:exam_id>/sitting/<int:student_id>/", teacher.seat, name="seat"),
    path("exams/<int:exam_id>/sitting/<int:student_id>/extra-time/", teacher.extra_time, name="extra_time"),
    path("exams/<int:exam_id>/sitting/<int:student_id>/excuse/", teacher.excuse, name="excuse"),
    path("attempts/<int:attempt_id>/extend/", teacher.extend, name="extend"),
    path("attempts/<int:attempt_id>/reopen/", teacher.reopen, name="reopen"),
    path("attempts/<int:attempt_id>/submit/", teacher.submit_for_student, name="submit_for_student"),
    path("kept-texts/<int:kept_id>/accept/", teacher.accept_text, name="accept_text"),
    path("kept-texts/<int:kept_id>/dismiss/", teacher.dismiss_text, name="dismiss_text"),
]
