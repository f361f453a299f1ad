from django.urls import reverse
from playwright.sync_api import expect

from tests.cast import hand_in
from tests.releasing import RIGHT, WEAK, answer_to, change_rubric, mark, release


def wait_for_worker(page, work):
    expect(page.get_by_text("Working…")).to_be_visible()
    work()


def test_a_teacher_edits_tries_previews_and_saves_a_rubric(cast, exam, page_of, work):
    attempt = hand_in(exam, "00123", "有的根可以用来繁殖后代")
    work()
    page = page_of(cast.teacher)
    page.goto(reverse("grading:rubric", args=[exam.paper()[0].pk]))
    page.get_by_role("button", name="Add a scoring point").click()
    expect(page.get_by_label("Scoring point 4")).to_be_focused()
    page.keyboard.insert_text("繁殖后代")
    page.get_by_label("Weight 4").fill("2")
    expect(page.get_by_text("do not add up")).to_be_visible()
    page.get_by_role("textbox", name="Count only the best").fill("3")
    expect(page.get_by_text("do not add up")).to_be_hidden()

    page.get_by_label("Try an answer").fill("固定植株，繁殖后代")
    page.get_by_role("button", name="Grade it").click()
    wait_for_worker(page, work)
    expect(page.locator("#trial .score")).to_have_text("4 / 6")

    page.get_by_role("button", name="Preview who moves").click()
    wait_for_worker(page, work)
    expect(page.get_by_text("1 of 1 score would change")).to_be_visible()
    page.get_by_role("button", name="Save and regrade").click()
    expect(page.get_by_text("being graded again")).to_be_visible()
    work()
    assert answer_to(attempt, 1).score == 2


def test_a_conflict_keeps_what_was_typed_and_typing_discards_a_preview(cast, exam, page_of, client_of, work):
    hand_in(exam, "00123", *WEAK)
    question, page = exam.paper()[0], page_of(cast.teacher)
    page.goto(reverse("grading:rubric", args=[question.pk]))
    page.get_by_label("Scoring point 2").fill("支撑植物体")
    change_rubric(client_of(cast.teacher), question, work, cap="4")
    page.get_by_role("button", name="Preview who moves").click()
    page.get_by_role("button", name="Go on with mine").click()
    expect(page.get_by_label("Scoring point 2")).to_have_value("支撑植物体")
    wait_for_worker(page, work)
    expect(page.get_by_role("button", name="Save and regrade")).to_be_visible()
    page.get_by_label("Weight 2").fill("3")
    expect(page.get_by_role("button", name="Save and regrade")).to_be_hidden()


def test_scores_are_released_read_on_a_phone_appealed_and_reviewed(cast, exam, page_of, work):
    hand_in(exam, "00123", *WEAK)
    hand_in(exam, "00124", RIGHT[0], "大概是那个会游泳的")
    teacher = page_of(cast.teacher)
    teacher.goto(reverse("release:release", args=[exam.pk]))
    expect(teacher.get_by_text("Grading is still running")).to_be_visible()
    work()
    teacher.get_by_label("I accept the machine's grade").check()
    teacher.get_by_role("button", name="Release the scores").click()
    expect(teacher.get_by_text("The students can see their results now")).to_be_visible()

    student = page_of(cast.student, viewport={"width": 390, "height": 800})
    student.goto("/")
    student.get_by_role("link", name="See my result").click()
    expect(student.locator(".total")).to_have_text("3 / 13")
    assert student.evaluate("document.documentElement.scrollWidth") == 390
    student.get_by_text("Appeal this score").first.click()
    student.get_by_role("textbox").fill("吸收水分时也吸收了养分")
    student.get_by_role("button", name="Send the appeal").click()
    expect(student.get_by_text("Awaiting a reply")).to_be_visible()

    teacher.get_by_role("link", name="Appeals").click()
    teacher.get_by_role("link", name="Review").click()
    teacher.get_by_label("Score after review").fill("2.5")
    teacher.get_by_label("Reply to the student").fill("酌情加半分")
    teacher.get_by_role("button", name="Send the reply").click()
    expect(teacher.get_by_text("No appeal is waiting")).to_be_visible()

    student.reload()
    expect(student.locator(".total")).to_have_text("3.5 / 13")
    expect(student.get_by_text("酌情加半分")).to_be_visible()


def test_the_teacher_pages_through_who_moves_and_releases_the_changes(cast, exam, page_of, client_of, work):
    attempts = [hand_in(exam, f"{number:05}", *WEAK) for number in range(123, 145)]
    work()
    release(client_of(cast.teacher), exam)
    for attempt in attempts:
        mark(answer_to(attempt, 1), 3, cast.teacher)
    work()
    page = page_of(cast.teacher)
    page.goto(reverse("reports:grades", args=[exam.pk]))
    page.get_by_role("link", name="Release 22").click()
    expect(page.get_by_role("cell", name="3 → 4")).to_have_count(20)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("cell", name="3 → 4")).to_have_count(2)
    page.get_by_role("button", name="Release the changes").click()
    page.get_by_role("link", name="See each student's result").click()
    page.get_by_role("link", name="00144").click()
    expect(page.locator(".total")).to_have_text("4 / 13")
