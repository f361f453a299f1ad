"""The one queue, and the total that a teacher touches."""

from django.urls import reverse

from grading_site.grading.models import Grade, Mark
from tests.api_client import Api
from tests.cast import hand_in
from tests.marking import CLASS, Desk, sit


def doubt(answers):
    Grade.objects.update(needs_review=False)
    Grade.objects.filter(answer__in=answers).update(needs_review=True)


def test_the_queue_ends_after_the_doubtful_answers_and_the_checks(exam, teacher, question, work):
    answers = sit(exam, CLASS)
    work()
    doubt(answers[:3])
    desk = Desk(teacher, question, "needed")
    assert f"About 13 more to mark, which makes 13 of {len(CLASS)} in all" in desk.status().text
    while desk.card:
        assert desk.card.blind or desk.answer in answers[:3] or desk.card.current_mark
        desk.mark(desk.card.answer.machine_points)
    assert Mark.objects.filter(source="check").count() == 10
    assert all(answer.marks.exists() for answer in answers[:3])
    assert Mark.objects.values("answer").distinct().count() <= 13
    assert Desk(teacher, question, "more").card


def test_a_skipped_answer_does_not_hold_up_the_checks(exam, teacher, question, work):
    [hard, *_] = sit(exam, CLASS)
    work()
    doubt([hard])
    desk = Desk(teacher, question, "needed")
    assert desk.answer == hard
    desk.skip()
    assert desk.card.blind


def test_every_page_gives_one_total_and_closed_questions_do_not_flatter_it(cast, exam, teacher, question, work):
    answers = sit(exam, CLASS)
    hand_in(exam, "00123", CLASS[0], "B", "AC", "true", "种皮\n胚芽")
    work()
    doubt(answers[:2])
    Desk(teacher, question, "needed").mark("3")
    total = len(CLASS) + 1
    for name, subject in (("grading:status", question), ("grading:overview", exam), ("release:release", exam)):
        page = teacher.get(reverse(name, args=[subject.pk])).text
        assert f"About 11 more to mark, which makes 12 of {total} in all" in page
    workload = Api(cast.teacher)("get", f"exams/{exam.pk}/progress/")["workload"]
    assert workload == {"answers": total, "marked": 1, "queued": 11}
