"""Some months of daily backups. It needs a site in a data folder, so `test_serve.py` runs it in `caifen shell`."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from django.test import Client
from django.urls import reverse
from django.utils import timezone, translation

from grading_site.accounts.models import Course, Student, User
from grading_site.attempts.models import Attempt
from grading_site.cli import daily_backup
from grading_site.exams.models import Exam
from grading_site.jobs.backups import default_folder
from tests.serving import until


def some_months(disk):
    admin, folder = Client(headers={"host": "localhost", "accept-language": "en"}), Path(disk, "caifen-backups")
    admin.force_login(User.objects.get(username="admin"))
    status = reverse("reports:status")
    assert "full path of a folder that exists" in admin.post(status, {"backup_folder": "nowhere"}).text
    assert admin.post(status, {"backup_folder": disk}).status_code == 302
    (foreign := folder / "20000101-000000-000000-daily.zip").write_text("another site's")

    def days():
        return sorted(path.name[4:8] for path in folder.iterdir() if path != foreign)

    def on(day, *, change=True):
        if change:
            Course.objects.create(name=str(day))
        with patch("django.utils.timezone.now", lambda: datetime(2021, 1, 1, 6, tzinfo=UTC) + timedelta(day - 1)):
            daily_backup.back_up()

    with timezone.override(UTC), translation.override("en"):
        for day in (1, 32, 33, 60, *range(91, 100)):
            on(day)
        kept = ["0201", "0301", "0401", *(f"040{day}" for day in range(3, 10))]
        assert days() == kept

        Client().force_login(User.objects.get(username="teacher"))
        on(100, change=False)
        assert days() == kept
        assert "nothing had changed by" in admin.get(status).text

        with patch.object(daily_backup, "SPARE_BYTES", 2**60):
            on(101)
        assert "MB free" in admin.get(status).text
        folder.rename(unplugged := folder.with_name("unplugged"))
        on(102)
        # A second try on the same day adds no file.
        on(102)
        assert "plugged in" in admin.get(reverse("exams:home")).text
        assert [path.name[4:8] for path in sorted(default_folder().glob("*-daily.zip"))] == ["0412"]
        assert "2021-04-12" in admin.get(status).text
        unplugged.rename(folder)
        assert days() == kept
    _today_after_the_exam()
    # Today's has come, and those of February and 3 April have gone.
    assert len(days()) == len(kept) - 1
    assert foreign.exists()
    assert "backup failed" not in admin.get(status).text


def _today_after_the_exam():
    daily = daily_backup.DailyBackup()

    def look():
        daily.next_look = 0
        daily.attend()
        return daily.child

    writing = Attempt.objects.create(exam=Exam.objects.get(), student=Student.objects.get(number="00123"))
    assert look() is None
    # Somebody always has homework open.
    Exam.objects.update(homework=True)
    assert (child := look())
    Exam.objects.update(homework=False)
    assert (look(), child.running()) == (None, False)
    Attempt.objects.filter(pk=writing.pk).update(started_at=timezone.now() - timedelta(hours=7))
    assert look()
    until(lambda: look() is None)
