from django.urls import path

from grading_site.scans.views import archive, handwriting, printing, sorting, uploading

app_name = "scans"
urlpatterns = [
    path("exams/<int:exam_id>/print/", printing.paper, name="paper"),
    path("exams/<int:exam_id>/sheet/", printing.sheet, name="sheet"),
    path("sheets/<int:sheet_id>/", printing.sheet_file, name="sheet_file"),
    path("exams/<int:exam_id>/scans/", sorting.scans, name="scans"),
    path("exams/<int:exam_id>/scans/progress/", sorting.progress, name="progress"),
    path("exams/<int:exam_id>/scans/unused/", sorting.unused, name="unused"),
    path("exams/<int:exam_id>/scans/files/", uploading.begin, name="begin"),
    path("exams/<int:exam_id>/marked-papers/", archive.start, name="start_archive"),
    path("marked-papers/<uuid:job_id>/", archive.archive, name="archive"),
    path("marked-papers/<uuid:job_id>/file/", archive.file, name="archive_file"),
    path("scan-files/<int:file_id>/<int:start>/", uploading.part, name="part"),
    path("scanned-pages/<int:page_id>/", handwriting.page, name="page"),
    path("attempts/<int:attempt_id>/sheets/", sorting.sheets, name="sheets"),
    path("attempts/<int:attempt_id>/sheets/marked/", printing.marked, name="marked"),
    path("answers/<int:answer_id>/transcript/", handwriting.transcript, name="transcript"),
    path("clips/<int:clip_id>/", handwriting.clip, name="clip"),
    path("my/clips/<int:clip_id>/", handwriting.own_clip, name="own_clip"),
    path("my/attempts/<int:attempt_id>/photos/", handwriting.photos, name="photos"),
    path("my/exams/<int:exam_id>/marked/", printing.own_marked, name="own_marked"),
]
