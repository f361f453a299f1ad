from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from grading_site.attempts.models import Attempt
from grading_site.exams.models import Exam


class Candidate:
    """A student who has started the exam, calling the server as their page does."""

    def __init__(self, client, exam, user):
        self.client, self.exam = client, exam
        self.questions = list(exam.paper())
        assert client.post(reverse("attempts:start", args=[exam.pk])).status_code == 302
        self.attempt_id = Attempt.objects.get(exam=exam, student__user=user).pk
        self.url = reverse("attempts:save", args=[self.attempt_id])

    @property
    def attempt(self):
        return Attempt.objects.get(pk=self.attempt_id)

    def call(self, *edits, **options):
        response = self.client.post(self.url, {"edits": edits, **options}, content_type="application/json")
        assert response.status_code == 200
        return response.json()

    def write(self, text, *, question=0, submit=False, **edit):
        """Returns what became of the text."""
        edit = {"question_id": self.questions[question].pk, "text": text, "writer": "laptop", **edit}
        return self.call(edit, submit=submit)["outcomes"][0]

    def answer(self, question=0):
        return self.attempt.answers.get(question=self.questions[question])

    def kept(self):
        return list(self.answer().kept_texts.order_by("stamp").values_list("reason", "text"))

    def page(self):
        return self.client.get(reverse("attempts:sit", args=[self.exam.pk])).text

    def let_pass(self, **time):
        """Everything about the attempt moves that far into the past."""
        fields = ("started_at", "deadline", "seen_at", "reopened_until")
        Attempt.objects.filter(pk=self.attempt_id).update(**{name: F(name) - timedelta(**time) for name in fields})


@pytest.fixture
def change(exam):
    """`change(time_limit=30)` is the teacher's edit of the exam."""
    return Exam.objects.filter(pk=exam.pk).update


@pytest.fixture
def start(client_of, exam):
    return lambda user: Candidate(client_of(user), exam, user)


@pytest.fixture
def candidate(cast, change, start):
    """Has just started, and has 30 minutes."""
    change(time_limit=30)
    return start(cast.student)


@pytest.fixture
def teacher(cast, client_of):
    """`teacher("reopen", attempt_id, minutes=10)` presses that button."""
    client = client_of(cast.teacher)
    return lambda name, *ids, **form: client.post(reverse(f"attempts:{name}", args=ids), form)
