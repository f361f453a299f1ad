from django.urls import reverse
from playwright.sync_api import expect

from grading_site.gradebook.scheme import open_scheme

PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def test_typing_and_pasting_save_and_never_replace_a_score_unseen(cast, page_of):
    category = open_scheme(cast.course).categories[0]
    column = cast.course.columns.create(title="考勤", category=category)
    page = page_of(cast.teacher)
    page.goto(reverse("gradebook:grid", args=[cast.course.pk]) + f"?column={column.pk}")
    page.locator("#grid[data-ready]").wait_for()
    first, second = page.locator("#grid input").all()
    status = page.locator("#grid-status")

    def stored():
        return list(column.scores.order_by("student__number").values_list("text", flat=True))

    first.evaluate(PASTE, "90\r\n缺考\r\n80\r\n")
    expect(status).to_contain_text("Nothing was pasted")
    first.evaluate(PASTE, "90\r\n缺考\r\n")
    expect(second).to_have_value("Absent")
    assert stored() == ["90", "missing"]

    column.scores.filter(text="90").update(text="75")
    first.fill("85")
    first.press("Enter")
    expect(second).to_be_focused()
    expect(status).to_contain_text("It now holds “75”")
    assert stored() == ["75", "missing"]
    first.press("Enter")
    expect(status).to_have_text("All scores are saved.")
    assert stored() == ["85", "missing"]

    with page.expect_navigation():
        page.get_by_label("Only those with no total").press("Space")
    expect(page.get_by_label("Only those with no total")).to_be_focused()
