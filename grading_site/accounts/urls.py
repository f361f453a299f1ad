from django.urls import path

from grading_site.accounts.views import admin, courses, signing_in

app_name = "accounts"
urlpatterns = [
    path("sign-in/", signing_in.sign_in, name="sign_in"),
    path("sign-in/demo/", signing_in.demo_sign_in, name="demo_sign_in"),
    path("sign-out/", signing_in.sign_out, name="sign_out"),
    path("setup/<str:token>/", signing_in.setup, name="setup"),
    path("account/", signing_in.account, name="account"),
    path("account/join/", signing_in.join, name="join"),
    path("teachers/", admin.teachers, name="teachers"),
    path("teachers/hand-over/", admin.hand_over, name="hand_over"),
    path("users/<int:user_id>/", admin.user, name="user"),
    path("courses/<int:course_id>/settings/", courses.course_settings, name="course_settings"),
    path("courses/<int:course_id>/roster/", courses.roster, name="roster"),
    path("courses/<int:course_id>/slips/", courses.slips, name="slips"),
    path("students/<int:student_id>/", courses.student, name="student"),
]
