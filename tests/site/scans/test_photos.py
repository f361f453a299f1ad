import io
from datetime import timedelta

import pypdfium2 as pdfium
import pytest
from django.urls import reverse
from django.utils import timezone
from PIL import ExifTags, Image

from grading_site.attempts.actions import Edit, save_answers, start_attempt
from grading_site.attempts.invigilation import accept_text, reopen_attempt
from grading_site.attempts.models import Attempt, KeptText
from grading_site.exams.models import Exam
from grading_site.grading.release.readiness import readiness
from grading_site.imports.strays import move_paper
from grading_site.lanes import ARRIVED
from grading_site.scans.models import ArchivePiece, Clip, ScanPicture
from grading_site.scans.photos import MAX_PHOTOS
from tests.cast import hand_in, make_exam
from tests.releasing import answer_to, mark, release
from tests.scanning import archive_of, photo_of
from tests.structured import make_structured_exam


class Phone:
    def __init__(self, client, exam, position=1):
        self.client, self.question = client, exam.paper().get(position=position)
        self.attempt = start_attempt(exam, student=exam.course.students.first())

    def url(self, key):
        return reverse("scans:photos", args=[self.attempt.pk], query={"question": self.question.pk, "key": key})

    def send(self, key, data):
        return self.client.post(self.url(key), data, content_type="image/jpeg")

    def type(self, text, **more):
        save_answers(Attempt.objects.get(), [Edit(question_id=self.question.pk, text=text)], **more)

    @property
    def answer(self):
        return answer_to(self.attempt, self.question.position)


@pytest.fixture
def exam(cast):
    return make_exam(cast, takes_photos=True, time_limit=30)


@pytest.fixture
def phone(cast, client_of, exam):
    return Phone(client_of(cast.student), exam)


def test_a_photo_is_kept_once_without_its_location_and_graded_after_the_typed_text(cast, phone, work):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (31.0, 14.0, 0.0)}
    taken = photo_of("固定植株", exif=exif)
    assert Image.open(io.BytesIO(taken)).getexif()
    phone.send("first", taken)
    [photo] = phone.send("first", taken).json()["photos"]
    assert not Image.open(io.BytesIO(phone.client.get(photo["url"]).content)).getexif()
    phone.type("吸收土壤中的水分", submit=True)
    work()
    assert (phone.answer.text, phone.answer.score) == ("吸收土壤中的水分\n固定植株", 4)
    assert phone.client.get(photo["url"]).status_code == 404
    assert phone.client.delete(phone.url("first")).status_code == 409

    mark(phone.answer, 5, cast.teacher)
    reopen_attempt(Attempt.objects.get(), minutes=5, teacher=cast.teacher)
    assert phone.attempt.answers.get(question=phone.question).text == "吸收土壤中的水分"
    phone.type("吸收土壤中的水分", submit=True)
    work()
    assert (phone.answer.text, phone.answer.current_mark) == ("吸收土壤中的水分\n固定植株", 5)

    phone.type("储存营养物质")
    accept_text(KeptText.objects.get(), teacher=cast.teacher)
    work()
    assert phone.answer.text == "储存营养物质\n固定植株"


def test_a_late_photo_is_kept_for_the_teacher_and_a_wordless_one_is_marked_by_hand(cast, exam, phone, teacher, work):
    Attempt.objects.update(started_at=timezone.now() - timedelta(hours=1))
    assert [photo["state"] for photo in phone.send("late", photo_of("")).json()["photos"]] == ["late"]
    work()
    assert phone.answer.score == 0
    assert readiness(exam).scans_to_sort
    assert "Late photos" in phone.client.get(reverse("attempts:sit", args=[exam.pk])).text
    url = reverse("scans:scans", args=[exam.pk])
    [photo] = teacher.get(url).context["late_photos"]
    teacher.post(url, {"action": "accept_photo", "photo": photo.pk})
    work()
    assert phone.answer.score is None
    assert not readiness(exam).scans_to_sort
    # Nor does a merge take it for a blank.
    stray, other = Attempt.objects.get(), hand_in(exam, "00124")
    move_paper(stray, other.student, remove_student=False)
    assert answer_to(other, 1).clips.get() == photo


def test_a_photo_and_text_that_arrived_in_time_count_however_long_they_waited(phone, work):
    Attempt.objects.update(started_at=timezone.now() - timedelta(hours=1))
    arrived = phone.client.defaults[ARRIVED] = timezone.now() - timedelta(minutes=31)
    assert [photo["state"] for photo in phone.send("last", photo_of("固定植株")).json()["photos"]] == ["shown"]
    work()
    phone.type("吸收土壤中的水分", arrived=arrived)
    work()
    assert (phone.answer.text, phone.answer.score) == ("吸收土壤中的水分\n固定植株", 4)


def test_a_removed_photo_is_deleted_and_a_repeat_does_not_bring_it_back(phone, work):
    phone.send("first", photo_of(""))
    assert phone.client.delete(phone.url("first")).json() == {"photos": []}
    assert phone.send("first", photo_of("")).json() == {"photos": []}
    assert not ScanPicture.objects.exists()
    phone.type("", submit=True)
    work()
    assert phone.answer.score == 0


def test_a_photo_alone_chooses_an_optional_question(cast, client_of, work):
    phone = Phone(client_of(cast.student), make_structured_exam(cast, takes_photos=True), position=8)
    phone.send("first", photo_of(""))
    phone.type("", submit=True)
    work()
    assert phone.answer.score is None
    assert phone.attempt.answers.get(question__position=6).uncounted == "not_chosen"


def test_a_sideways_photo_is_turned_and_read_again_under_its_mark(cast, exam, phone, teacher, work):
    Image.open(io.BytesIO(photo_of("固定植株"))).rotate(90, expand=True).save(sideways := io.BytesIO(), "JPEG")
    phone.send("first", sideways.getvalue())
    url = reverse("scans:clip", args=[Clip.objects.get().pk])
    assert teacher.post(url).status_code == 400
    phone.type("", submit=True)
    work()
    mark(phone.answer, 3, cast.teacher)
    teacher.post(url)
    work()
    assert (phone.answer.text, phone.answer.current_mark) == ("固定植株", 3)
    assert Image.open(io.BytesIO(teacher.get(url).content)).size == (600, 200)
    release(teacher, exam)
    _typed, photo = pdfium.PdfDocument(archive_of(teacher, exam, work).getvalue())
    assert "Q1 3/6" in photo.get_textpage().get_text_range()


def test_few_photos_are_typeset_at_once(exam, phone, teacher, work, monkeypatch):
    monkeypatch.setattr("grading_site.scans.archive.PICTURES_A_STEP", 1)
    phone.send("first", photo_of(""))
    phone.send("second", photo_of("根"))
    phone.type("", submit=True)
    hand_in(exam, "00124", "")
    assert len(pdfium.PdfDocument(archive_of(teacher, exam, work).getvalue())) == 3 + 1
    assert list(ArchivePiece.objects.filter(part__isnull=False).values_list("papers_before", flat=True)) == [0, 1]


def test_photos_are_refused_where_they_are_not_taken(phone):
    assert "not a PNG" in phone.send("first", b"a letter").text
    sent = [phone.send(f"photo-{number}", photo_of("")).status_code for number in range(MAX_PHOTOS + 1)]
    assert sent == [200] * MAX_PHOTOS + [400]
    Exam.objects.update(takes_photos=False)
    assert "does not take photos" in phone.send("another", photo_of("")).text
