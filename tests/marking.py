"""A small class, and a teacher at the marking desk. The answers are model-written."""

from itertools import product

from django.urls import reverse

from grading_site.accounts.models import User
from grading_site.grading.scores import submitted_answers, with_scores
from tests.cast import hand_in, make_user

OPENINGS = ("", "我认为根可以", "根的作用是")
BODIES = (
    "吸收土壤中的水分，固定植株，储存营养物质",
    "吸收土壤中的水分，固定植株",
    "固定植株，储存营养物质",
    "吸收水分",
    "把植物抓牢在地里",
    "储存营养物质",
    "进行光合作用",
    "吸收水分，不能固定植株",
    "开花结果，传播种子",
    "喝水，存东西",
    "让土壤变得松软",
    "吸收水分和无机盐，储存养料",
)
CLASS = [opening + body for opening, body in product(OPENINGS, BODIES)]


def sit(exam, texts, start=1):
    """Hand these in as answers to the open question, and return them."""
    attempts = [hand_in(exam, f"9{number:04}", text) for number, text in enumerate(texts, start)]
    return [attempt.answers.get(question__position=1) for attempt in attempts]


def scored(answer):
    return with_scores(submitted_answers()).get(pk=getattr(answer, "pk", answer))


def add_colleague(cast):
    colleague = make_user("colleague", "同组教师", User.Role.TEACHER)
    cast.course.teachers.add(colleague)
    return colleague


def mark_form(card, points, **more):
    standing = getattr(card.answer, "standing", None)
    known = {"answer": card.answer.pk, "revision": card.answer.revision, "replaces": standing and standing.mark_id}
    return {name: value or "" for name, value in known.items()} | {"points": points, **more}


def mark_on_its_page(client, answer, points, **more):
    url = reverse("grading:answer", args=[answer.pk])
    return client.post(url, mark_form(client.get(url).context["card"], points, **more))


class Desk:
    """Posts what the page would, and keeps the last page that came back."""

    def __init__(self, client, question, queue="more"):
        self.client, self.question = client, question
        self.url = reverse("grading:desk", args=[question.pk], query={"queue": queue})
        self.reload()

    def reload(self):
        self.page = self.client.get(self.url)
        return self

    @property
    def card(self):
        return self.page.context["card"]

    @property
    def answer(self):
        return self.card and self.card.answer

    def post(self, form):
        response = self.client.post(self.url, form, headers={"HX-Request": "true", "accept": "*/*"})
        if response.status_code == 200:
            self.page = response
        return response

    def mark(self, points, **more):
        return self.post(mark_form(self.card, points, **more))

    def skip(self):
        return self.post({"action": "skip", "answer": self.answer.pk})

    def undo(self):
        return self.post({"action": "undo", "last_mark": self.page.context["turn"].last_mark})

    def status(self):
        return self.client.get(reverse("grading:status", args=[self.question.pk]))
