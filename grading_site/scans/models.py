from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone

from grading_site.accounts.models import Student
from grading_site.attempts.models import Answer
from grading_site.exams.models import Exam
from grading_site.jobs.models import Claimable, Job
from grading_site.sheets.layout import Layout
from grading_site.sheets.values import PageReading, Reason, Transcript


class PrintedSheet(models.Model):
    """An answer sheet as it was printed. Its layout never changes, so its scans can be read after any edit.

    `rubrics` gives each question's id and the id of its rubric version then, in the order in which they were printed.
    `options` are what the teacher chose, which the next sheet starts from.
    """

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="printed_sheets", db_index=False)
    code = models.CharField(max_length=64)
    content = models.JSONField()
    rubrics = models.JSONField()
    options = models.JSONField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["made_at"]
        constraints = [models.UniqueConstraint(fields=["exam", "code"], name="one_sheet_a_code")]

    def __str__(self) -> str:
        return self.code

    @cached_property
    def layout(self) -> Layout:
        return msgspec.convert(self.content, Layout)

    @cached_property
    def positions(self) -> dict[int, int]:
        """The layout's number for each question, by id."""
        return {question_id: position for position, (question_id, _rubric_id) in enumerate(self.rubrics, 1)}


class ScanFile(Claimable):
    """An uploaded file. Files that were chosen together share a `batch`, in which a page's back follows its front.

    Its bytes arrive in parts, and are deleted once it is `finished`: read into pages, or refused with an `error`.
    """

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="scan_files")
    batch = models.UUIDField()
    name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    modified = models.CharField(max_length=40, help_text="Tells this file from another of the same name and size.")
    language = models.CharField(max_length=10)
    received = models.PositiveBigIntegerField(default=0)
    page_count = models.PositiveIntegerField(null=True)
    pages_read = models.PositiveIntegerField(default=0)
    finished = models.BooleanField(default=False, db_index=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class FilePart(models.Model):
    """Small enough to be written without holding up a student's save."""

    file = models.ForeignKey(ScanFile, models.CASCADE, related_name="parts", db_index=False)
    start = models.PositiveBigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "start"], name="one_part_a_start")]

    def __str__(self) -> str:
        return f"from byte {self.start}"


class ScanPicture(models.Model):
    """The JPEG of a page or a photo. Uploading it again stores no second copy."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="scan_pictures", db_index=False)
    digest = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "digest"], name="one_scan_picture_a_digest")]

    def __str__(self) -> str:
        return self.digest


class ScannedPage(models.Model):
    """One side of a sheet. It is *placed* while answers show clips of it, and then belongs to whoever has them.

    Until then the teacher can give it to a `student`, or have it `ignored`. `refusal` says why it could not be placed.
    `checked` says that the teacher has seen the ink that lies outside its boxes.
    """

    file = models.ForeignKey(ScanFile, models.CASCADE, related_name="pages", db_index=False)
    index = models.PositiveIntegerField()
    name = models.CharField(max_length=300)
    picture = models.ForeignKey(ScanPicture, models.RESTRICT, null=True, related_name="pages")
    content = models.JSONField()
    student = models.ForeignKey(Student, models.SET_NULL, null=True, related_name="+")
    ignored = models.BooleanField(default=False)
    checked = models.BooleanField(default=False)
    refusal = models.TextField(blank=True)

    class Meta:
        ordering = ["file_id", "index"]
        constraints = [models.UniqueConstraint(fields=["file", "index"], name="one_page_an_index")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def reading(self) -> PageReading:
        return msgspec.convert(self.content, PageReading)


class Sorting(Claimable):
    """How far an exam's pages are sorted into papers.

    `changes` counts new files and decisions. `doubts`, what waits for a person, is current when `settled` reaches it.
    """

    exam = models.OneToOneField(Exam, models.CASCADE, primary_key=True, related_name="sorting")
    changes = models.PositiveIntegerField(default=0)
    settled = models.PositiveIntegerField(default=0)
    doubts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.settled}/{self.changes}"


class Handwriting(Claimable):
    """What is known of an answer that was written by hand: on a `sheet`, or else in photos after any typed text.

    `text` is the transcript, which is also the end of the answer's text. While `pending`, the answer is not graded.
    `reasons` are why a teacher must look, separated by spaces. A transcript that was `corrected` has none.
    Every change holds the lock of the answer's attempt.
    """

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="handwriting")
    sheet = models.ForeignKey(PrintedSheet, models.RESTRICT, null=True, related_name="+")
    text = models.TextField(blank=True)
    reasons = models.CharField(max_length=200, blank=True)
    corrected = models.BooleanField(default=False)
    pending = models.BooleanField(default=True)

    class Meta:
        indexes = [models.Index(fields=["answer"], condition=models.Q(pending=True), name="pending_handwriting")]

    def __str__(self) -> str:
        return self.text[:40]

    @property
    def doubts(self) -> list[Reason]:
        return [Reason(reason) for reason in self.reasons.split()]


class Clip(models.Model):
    """A piece of an answer's handwriting: a `box` of a scanned page, a whole page, or with no `page` a photo.

    `place` is the number of a box's page on the sheet, and `writing` its index among that page's writings, or null
    for bubbles. `content` is its transcript. `turns` are the clockwise quarter turns that a teacher has given it.
    A photo has the `key` that its sender gave it, which a removed one keeps so that a repeat cannot bring it back.
    """

    class State(models.TextChoices):
        SHOWN = "shown"
        LATE = "late"
        DISMISSED = "dismissed"
        REMOVED = "removed"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="clips")
    picture = models.ForeignKey(ScanPicture, models.RESTRICT, null=True, related_name="clips")
    page = models.ForeignKey(ScannedPage, models.RESTRICT, null=True, related_name="clips")
    box = models.JSONField(null=True)
    place = models.PositiveSmallIntegerField(null=True)
    writing = models.PositiveSmallIntegerField(null=True)
    content = models.JSONField(null=True)
    turns = models.PositiveSmallIntegerField(default=0)
    key = models.CharField(max_length=64, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.SHOWN)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["answer"], condition=models.Q(state="late"), name="late_photos")]

    def __str__(self) -> str:
        return f"clip of answer {self.answer_id}"

    @property
    def is_straightened(self) -> bool:
        """A recognised page is. A photo, or any other page, is as it came: any way up, and perhaps with a name."""
        return self.page is not None and not self.page.reading.problem

    @property
    def transcript(self) -> Transcript:
        return msgspec.convert(self.content or {}, Transcript)


class ArchivePiece(models.Model):
    """A stretch of a job's PDF: `data`, and then the bytes of any `picture`. It goes with its job, after a day.

    A step's last piece has its `binding.Part`, and the `titles` of its bookmarks.
    """

    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    papers_before = models.PositiveIntegerField()
    part = models.JSONField(null=True)
    titles = models.JSONField(null=True)
    picture = models.ForeignKey(ScanPicture, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"piece of job {self.job_id}"
