from django.urls import path

from grading_site.grading.release.views import appeals, releasing, results, tries

app_name = "release"
urlpatterns = [
    path("exams/<int:exam_id>/release/", releasing.release, name="release"),
    path("exams/<int:exam_id>/release/withdraw/", releasing.withdraw, name="withdraw"),
    path("exams/<int:exam_id>/release/moves/", releasing.moves, name="moves"),
    path("exams/<int:exam_id>/appeals/", appeals.queue, name="appeals"),
    path("appeals/<int:appeal_id>/", appeals.appeal, name="appeal"),
    path("attempts/<int:attempt_id>/result/", results.students_view, name="students_view"),
    path("exams/<int:exam_id>/tries/", tries.choose_tries, name="choose_tries"),
    path("exams/<int:exam_id>/tries/<int:student_id>/", tries.tries, name="tries"),
    path("attempts/<int:attempt_id>/count/", tries.choose_try, name="choose_try"),
    path("my/exams/<int:exam_id>/tries/", tries.own_tries, name="own_tries"),
    path("my/exams/<int:exam_id>/result/", results.result, name="result"),
    path("my/answers/<int:answer_id>/appeal/", results.lodge, name="lodge"),
]
