"""A teacher who prints an answer sheet, and uploads what a class wrote on it. The answers are model-written."""

import io
import json
import uuid

from django.urls import reverse
from PIL import Image

from grading_site.accounts.models import Student
from grading_site.grading.scores import answers_on_record, with_scores
from grading_site.scans.models import Handwriting
from grading_site.scans.pictures import store_picture
from grading_site.scans.printing import SheetOptions, make_sheet
from tests.sheets.filling import as_pdf, fill, write

BUBBLES = {2: "B", 3: "AC", 4: "false"}


class Scanner:
    """Does what the pages do, through HTTP."""

    def __init__(self, client, exam, work, **options):
        self.client, self.exam, self.work = client, exam, work
        self.url = reverse("scans:scans", args=[exam.pk])
        client.post(reverse("scans:sheet", args=[exam.pk]), {"size": "A4", "digits": 5, **options})
        self.layout = exam.printed_sheets.last().layout

    def fill(self, number, answers=BUBBLES, name=""):
        return fill(self.layout, number, answers, name)

    def begin(self, files):
        chosen = [{"name": name, "size": len(data), "modified": "1"} for name, data in files.items()]
        url = reverse("scans:begin", args=[self.exam.pk])
        return self.client.post(url, json.dumps(chosen), content_type="application/json")

    def send(self, file_id, start, data):
        url = reverse("scans:part", args=[file_id, start])
        return self.client.post(url, data, content_type="application/octet-stream")

    def upload(self, pages, name="扫描.pdf"):
        data = pages if isinstance(pages, bytes) else as_pdf(pages)
        [file] = self.begin({name: data}).json()["files"]
        assert self.send(file["id"], 0, data).json() == {"received": len(data)}
        self.work()

    def page(self):
        return self.client.get(self.url)

    def doubts(self):
        """Each doubt's kind, with the ids of the pages of each sheet in it."""
        return [
            (doubt.kind, [[page.pk for page in card.pages] for card in cards])
            for doubt, cards in self.page().context["doubts"]
        ]

    def decide(self, action, **form):
        """Returns what the teacher is told."""
        page = self.client.post(self.url, {"action": action, **form}, follow=True)
        self.work()
        return " ".join(map(str, page.context["messages"]))

    def answers(self, number):
        answers = answers_on_record(question__exam=self.exam, attempt__student__number=number)
        return list(with_scores(answers).order_by("question__position"))

    def texts(self, number):
        return [answer.text for answer in self.answers(number)]

    def scores(self, number):
        return [answer.score for answer in self.answers(number)]


def archive_of(client, exam, work):
    url = client.post(reverse("scans:start_archive", args=[exam.pk])).url
    work()
    return client.get(f"{url}file/")


def enrol(course, *numbers):
    for number in numbers:
        Student.objects.create(course=course, number=number, name=f"学生{number}", position=course.students.count() + 1)


def photo_of(text, **options):
    picture = Image.new("L", (600, 200), 235)
    write(picture, text, 5, 8)
    picture.save(data := io.BytesIO(), "JPEG", **options)
    return data.getvalue()


def add_scan(answer):
    """A page that is shown with the answer, stored without being read. Returns the ids that addresses name."""
    exam = answer.attempt.exam
    sheet, picture = make_sheet(exam, SheetOptions()), store_picture(exam.pk, photo_of(""))
    file = exam.scan_files.create(batch=uuid.uuid4(), name="扫描.jpg", size=1, received=1, finished=True)
    page = file.pages.create(index=0, picture=picture, content={"problem": "unrecognised"}, ignored=True)
    Handwriting.objects.create(answer=answer, pending=False)
    clip = answer.clips.create(page=page, picture=picture)
    return {"sheet_id": sheet.pk, "file_id": file.pk, "page_id": page.pk, "clip_id": clip.pk}
