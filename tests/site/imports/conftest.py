import csv
import io

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job


def run_jobs():
    """Reading and storing, without the grading that follows."""
    while job := Job.objects.filter(state=Job.State.PENDING).first():
        run_job(str(job.pk), job.step)


class Desk:
    """A teacher who uses the pages as a browser would: each form is sent with the values that its page gave it."""

    def __init__(self, client):
        self.client = client

    @staticmethod
    def file(content, name="upload.csv"):
        if isinstance(content, list):
            csv.writer(text := io.StringIO()).writerows(content)
            content = text.getvalue()
        return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)

    def send(self, url, fields, *, work=True):
        self.response = self.client.post(url, fields)
        self.url = self.response.headers.get("Location", url)
        if self.response.status_code == 302 and work:
            run_jobs()
            self.look()
        return self

    def look(self):
        self.response = self.client.get(self.url, follow=True)
        self.url = self.response.request["PATH_INFO"]
        return self

    def upload(self, page, place, content, name="upload.csv", **options):
        return self.send(reverse(f"imports:{page}", args=[place.pk]), {"file": self.file(content, name)}, **options)

    def fields(self):
        form = lxml.html.fromstring(self.response.text).xpath("//form[.//*[@class='import-bar']]")[0]
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value.replace("\n", "\r\n"))
        return fields

    def confirm(self, changes=None, **options):
        """A change to None unticks a box."""
        fields = self.fields() | (changes or {})
        return self.send(self.url, {name: value for name, value in fields.items() if value is not None}, **options)

    def download(self, page, *places):
        response = self.client.get(reverse(f"imports:{page}", args=[place.pk for place in places]))
        return b"".join(response.streaming_content), response.filename

    @property
    def text(self):
        return " ".join(lxml.html.fromstring(self.response.text).xpath("//main")[0].text_content().split())


@pytest.fixture
def desk(cast, client_of, resources):
    return Desk(client_of(cast.teacher))


@pytest.fixture
def jobs(resources):
    return run_jobs
