from django.urls import include, path
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from grading_site.api import views
from grading_site.api.endpoints import (
    accounts,
    courses,
    desk,
    engine,
    exams,
    gradebook,
    grades,
    homework,
    invigilation,
    llm,
    questions,
    registrar,
    release,
    reports,
    results,
    reuse,
    scans,
    sitting,
    structure,
    uploads,
)

app_name = "api"

router = SimpleRouter(use_regex_path=False)
router.register("", accounts.MeViewSet, "account")
router.register("teachers", accounts.TeacherViewSet, "teacher")
router.register("users", accounts.UserViewSet, "user")
router.register("courses", courses.CourseViewSet, "course")
router.register("untaught-courses", courses.UntaughtCourseViewSet, "untaught")
router.register("students", courses.StudentViewSet, "student")
router.register("courses/<int:course_id>/exams", exams.CourseExamViewSet, "course-exam")
router.register("exams", exams.ExamViewSet, "exam")
router.register("pictures", exams.PictureViewSet, "picture")
router.register("exams/<int:exam_id>/sections", structure.ExamSectionViewSet, "exam-section")
router.register("sections", structure.SectionViewSet, "section")
router.register("exams/<int:exam_id>/materials", structure.ExamMaterialViewSet, "exam-material")
router.register("materials", structure.MaterialViewSet, "material")
router.register("exams/<int:exam_id>/questions", questions.ExamQuestionViewSet, "exam-question")
router.register("questions", questions.QuestionViewSet, "question")
router.register("exams/<int:exam_id>/earlier-questions", reuse.EarlierQuestionViewSet, "earlier-question")
router.register("questions", reuse.EarlierMarksViewSet, "reuse")
router.register("trials", questions.TrialViewSet, "trial")
router.register("previews", questions.PreviewViewSet, "preview")
router.register("courses/<int:course_id>/files", uploads.CourseFileViewSet, "course-file")
router.register("exams/<int:exam_id>/files", uploads.ExamFileViewSet, "exam-file")
router.register("uploads", uploads.UploadViewSet, "upload")
router.register("exams", scans.ExamScansViewSet, "exam-scans")
router.register("", scans.ScanViewSet, "scan")
router.register("my", sitting.SittingViewSet, "my")
router.register("exams", invigilation.InvigilationViewSet, "invigilation")
router.register("attempts", invigilation.AttemptViewSet, "attempt")
router.register("", homework.HomeworkViewSet, "homework")
router.register("kept-texts", invigilation.KeptTextViewSet, "kept-text")
router.register("exams", grades.ProgressViewSet, "grading")
router.register("questions", grades.MarkingViewSet, "marking")
router.register("answers", grades.AnswerViewSet, "answer")
router.register("questions/<int:question_id>/desk", desk.DeskViewSet, "desk")
router.register("questions", desk.WordingViewSet, "wording")
router.register("exams", release.ReleaseViewSet, "release")
router.register("appeals", release.AppealViewSet, "appeal")
router.register("", results.ResultViewSet, "result")
router.register("exams", reports.ReportViewSet, "report")
router.register("exams", registrar.RegistrarViewSet, "registrar")
router.register("marked-papers", registrar.ArchiveViewSet, "archive")
router.register("courses", gradebook.GradebookViewSet, "gradebook")
router.register("columns", gradebook.ColumnViewSet, "column")
router.register("my/grades", gradebook.OwnGradesViewSet, "own-grades")
router.register("", reports.AgreementViewSet, "agreement")
router.register("", reports.StatusViewSet, "site")
router.register("", llm.ConnectionViewSet, "llm")
router.register("exams", llm.ExamLlmViewSet, "exam-llm")
router.register("batches", engine.BatchViewSet, "batch")
router.register("similarities", engine.SimilarityViewSet, "similarity")
router.register("comparisons", engine.ComparisonViewSet, "comparison")

urlpatterns = [
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke, name="revoke"),
    path("api/schema/", views.Schema.as_view(), name="schema"),
    path("api/", SpectacularSwaggerSplitView.as_view(url_name="api:schema", title="Caifen API"), name="browser"),
    path("api/", include(router.urls)),
]
