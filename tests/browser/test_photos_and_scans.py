from django.urls import reverse
from playwright.sync_api import expect

from grading_site.attempts.actions import start_attempt
from grading_site.attempts.invigilation import submit_for_student
from grading_site.scans.models import Clip, FilePart
from grading_site.scans.printing import SheetOptions, make_sheet
from tests.cast import make_exam
from tests.scanning import photo_of
from tests.sitting import PATIENCE, shows


def add_photo(page, text):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add a photo").click()
    chooser.value.set_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": photo_of(text)})


def test_photos_and_scans_outlast_a_lost_connection(cast, page_of):
    exam = make_exam(cast, takes_photos=True)
    attempt = start_attempt(exam, student=cast.course.students.first())
    page = page_of(cast.student)
    page.goto(reverse("attempts:sit", args=[exam.pk]))
    add_photo(page, "固定植株")
    expect(page.locator("[data-remove-photo]")).to_have_count(1, timeout=PATIENCE)
    shows(page, "#show-navigator", "1/5")
    # The second photo is still on the device when the page is closed, and arrives after the paper is in.
    page.context.route("**/photos/*", lambda route: route.abort())
    add_photo(page, "吸收水分")
    expect(page.locator("[data-unsent]")).to_have_count(1, timeout=PATIENCE)
    later = page.context.new_page()
    page.close()
    submit_for_student(attempt)
    later.context.unroute_all(behavior="ignoreErrors")
    later.goto(reverse("attempts:sit", args=[exam.pk]))
    shows(later, ".receipt", "Late photos")
    assert list(Clip.objects.order_by("pk").values_list("state", flat=True)) == ["shown", "late"]

    make_sheet(exam, SheetOptions())
    page, data = page_of(cast.teacher), bytes(range(256)) * 6000
    page.goto(reverse("scans:scans", args=[exam.pk]))
    expect(page.locator("#files")).to_be_enabled(timeout=PATIENCE)
    page.route("**/scan-files/*/1048576/", lambda route: route.abort(), times=1)
    page.locator("#files").set_input_files({"name": "a.pdf", "mimeType": "application/pdf", "buffer": data})
    shows(page, "main", "Reading the pages")
    assert b"".join(part.data for part in FilePart.objects.order_by("start")) == data
