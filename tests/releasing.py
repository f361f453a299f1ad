"""Steps that the tests of release, appeals and rubrics share. The answers are model-written."""

from decimal import Decimal

from django.urls import reverse

from grading_site.grading.marking import NewMark, Replaces, record_marks
from grading_site.grading.models import Mark
from grading_site.grading.scores import submitted_answers, with_scores
from tests.editing import Editor

WEAK = ("根能吸收土壤中的水分。", "C", "A", "true", "种皮\n果肉")
RIGHT = ("吸收土壤中的水分，固定植株，还能储存营养物质，比如萝卜。", "B", "AC", "false", "种皮\n胚")


def release(client, exam, **changes):
    """Open the release page, tick its boxes and press its button. A change to None leaves that field out."""
    url = reverse("release:release", args=[exam.pk])
    form = {"seen": client.get(url).context["ready"].seen, "accept_doubtful": "on", "close_exam": "on", **changes}
    response = client.post(url, {name: value for name, value in form.items() if value is not None})
    exam.refresh_from_db()
    return response


def withdraw(client, exam, **form):
    response = client.post(reverse("release:withdraw", args=[exam.pk]), form)
    exam.refresh_from_db()
    return response


def who_moves(client, exam):
    """The student number, score before and score after in each row of the release page's list."""
    rows = client.get(reverse("release:release", args=[exam.pk])).context.get("rows", [])
    return [(answer.attempt.student.number, move.before, move.after) for move, answer in rows]


def result_page(client, exam):
    return client.get(reverse("release:result", args=[exam.pk]))


def answer_to(attempt, position):
    return with_scores(submitted_answers(attempt=attempt)).get(question__position=position)


def scores(question):
    return dict(with_scores(submitted_answers(question=question)).values_list("pk", "score"))


def mark(answer, points, teacher, **more):
    points = None if points is None else Decimal(points)
    new = NewMark(answer_id=answer.pk, points=points, replaces=Replaces.ANY, **more)
    record_marks(answer.question, [new], teacher=teacher, source=Mark.Source.SINGLE, saw_grade=True)


def change_rubric(client, question, work, *, key=None, **changes):
    """Edit a question that has answers, wait for the preview, and save."""
    if key is not None:
        changes |= {"right": list(key), "verdict": key, "blanks": key}
    editor = Editor.of(client, question)
    shown = editor.preview(work, **changes)
    assert "HX-Redirect" in editor.apply(shown)
    work()
    return shown
