from django.urls import reverse
from django.utils import timezone

from grading_site.exams.models import Exam
from tests.api_client import Api
from tests.cast import hand_in, make_exam


def test_an_excused_student_is_not_absent_and_a_later_paper_counts(cast, exam, client_of):
    client, api = client_of(cast.teacher), Api(cast.teacher)
    first, second = cast.course.students.all()
    cast.course.students.create(number="00125", position=3)
    Exam.objects.update(closes_at=timezone.now())

    def seen():
        rows = client.get(reverse("reports:grades", args=[exam.pk])).context["rows"]
        analysis = client.get(reverse("reports:analysis", args=[exam.pk])).context["analysis"]
        return [row.standing for row in rows], (analysis.absent, analysis.excused, analysis.not_started)

    page = client.post(reverse("attempts:excuse", args=[exam.pk, first.pk]), {"kind": "deferred"}, follow=True)
    assert page.context["presence"] == "deferred"
    api("put", f"exams/{exam.pk}/seats/{second.pk}/excuse/", {"kind": "excused"}, status=204)
    assert seen() == (["deferred", "excused", "absent"], (1, 2, 0))
    seats = client.get(reverse("attempts:monitor", args=[exam.pk]), {"show": "absent"}).context["page"]
    assert [seat.number for seat in seats] == ["00125"]

    hand_in(exam, first.number)
    api("put", f"exams/{exam.pk}/seats/{first.pk}/excuse/", {"kind": "excused"}, status=400)
    api("put", f"exams/{exam.pk}/seats/{second.pk}/excuse/", {"kind": ""}, status=204)
    assert seen() == (["ungraded", "absent", "absent"], (2, 0, 0))


def test_only_an_excuse_that_was_given_can_be_taken_back(cast, client_of):
    homework, client = make_exam(cast, homework=True), client_of(cast.teacher)
    Api(cast.student)("post", f"my/exams/{homework.pk}/start/")
    seat = [homework.pk, cast.student.roster_rows.get().pk]
    assert "Take the excuse back" not in client.get(reverse("attempts:seat", args=seat)).text
    page = client.post(reverse("attempts:excuse", args=seat), {"kind": "excused"}, follow=True)
    assert "Take the excuse back" in page.text
