"""A shuffled paper in Chromium: whatever happens, the option that the student picked is the one that is stored."""

from dataclasses import replace

from django.db.models import F
from django.urls import reverse
from playwright.sync_api import expect

from grading_site.attempts.actions import start_attempt
from grading_site.exams.questions import revise_question
from termsim_engine.scoring.rubric import Html, Key
from tests.site.attempts.test_shuffling import ANIMALS, exam, student  # noqa: F401
from tests.sitting import PATIENCE, call_now, eventually, stored


def test_picks_survive_a_second_device_no_network_and_new_options(transactional_db, page_of, cast, exam, student):  # noqa: F811
    start_attempt(exam, student=student.roster_rows.get())
    first, pages = exam.paper()[0], (page_of(student), page_of(student))
    (phone, computer), (on_phone, on_computer) = pages, (page.locator(f"#question-{first.pk}") for page in pages)
    for page in pages:
        page.goto(reverse("attempts:sit", args=[exam.pk]))
        expect(page.get_by_label("海豚").first).to_be_enabled(timeout=PATIENCE)
    phone.context.set_offline(True)
    for animal in ("海豚", "蜜蜂"):
        on_phone.get_by_label(animal).check()
    on_computer.get_by_label("鲨鱼").check()
    call_now(computer)
    eventually(computer, lambda: stored() == {1: "A"})
    # The later pick wins, and the two pages' clocks agree only roughly.
    first.answers.update(stamp=F("stamp") + 60_000)

    spec = replace(first.rubric.spec, options=("蝙蝠", *ANIMALS[::-1]), html=Html(), key=Key(text="BD"))
    revise_question(first, spec, based_on=1, author=cast.teacher)
    phone.context.set_offline(False)
    expect(on_phone.get_by_label("蝙蝠")).to_be_visible(timeout=PATIENCE)
    expect(on_phone.get_by_label("鲨鱼")).to_be_checked(timeout=PATIENCE)
    letters = "".join(on_phone.locator("label", has_text=each).locator("b").inner_text() for each in ("海豚", "蜜蜂"))
    expect(on_phone.locator(".offer .written")).to_have_text("".join(sorted(letters)), timeout=PATIENCE)
    on_phone.locator(".offer [data-choice=use]").click()
    eventually(phone, lambda: stored() == {1: "BD"})
    call_now(computer)
    picked = sorted(f"{letter} {animal}" for letter, animal in zip(letters, ("海豚", "蜜蜂"), strict=True))
    for question in (on_phone, on_computer):
        expect(question.locator("label:has(:checked)")).to_have_text(picked, timeout=PATIENCE)
