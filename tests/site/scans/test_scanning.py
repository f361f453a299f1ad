import io
from dataclasses import replace

import pypdfium2 as pdfium
from django.urls import reverse
from PIL import Image, ImageDraw

from grading_site.exams.questions import remove_question, revise_question
from grading_site.grading.release.readiness import readiness
from grading_site.grading.second_marker import second_looks_in
from grading_site.jobs.claims import MAX_TRIES
from grading_site.scans.models import ArchivePiece, Clip, FilePart, ScanFile, ScannedPage, ScanPicture
from grading_site.scans.pictures import jpeg_of
from tests.cast import hand_in
from tests.marking import Desk
from tests.releasing import mark, release, result_page
from tests.scanning import BUBBLES, Scanner, archive_of, enrol
from tests.sheets.filling import as_pdf, stroke

WRITTEN = {1: "根能吸收土壤中的水分", **BUBBLES, 5: ["种皮", "胚"]}


def picture(client, url):
    return Image.open(io.BytesIO(client.get(url).content))


def scribbled_note():
    note = Image.new("L", (1200, 1700), 255)
    ImageDraw.Draw(note).ellipse((200, 300, 900, 1100), outline=0, width=9)
    return note


def fix(client, answer, text):
    return client.post(reverse("scans:transcript", args=[answer.pk]), {"transcript": text, "revision": answer.revision})


def test_a_class_goes_from_the_printed_sheet_to_marked_sheets(cast, exam, teacher, scanner, client_of):
    printed = teacher.get(reverse("scans:sheet_file", args=[exam.printed_sheets.get().pk]))
    assert len(pdfium.PdfDocument(printed.getvalue())) == 1
    [page] = scanner.fill("00123", WRITTEN, name="学生甲")
    scanner.upload([page.rotate(180), *scanner.fill("00124", {})])
    assert scanner.texts("00123") == ["根能吸收土壤中的水分", "B", "AC", "false", "种皮\n胚"]
    assert scanner.scores("00123") == [2, 2, 2, 1, 2]
    assert [student.number for student in scanner.page().context["absent"]] == ["00124"]
    assert not FilePart.objects.exists()

    answer, student = scanner.answers("00123")[0], client_of(cast.student)
    desk = teacher.get(reverse("grading:answer", args=[answer.pk]))
    [shown] = desk.context["shown"]
    first, last = shown.highlights[0].box, shown.highlights[-1].box
    # 吸收土壤中的水分 begins two characters into the first line.
    assert 0.05 < first[0] < 0.12 and 0.28 < last[0] + last[2] < 0.4
    assert "学生甲" not in desk.text
    whole = picture(teacher, reverse("scans:clip", args=[shown.clip.pk], query={"page": 1}))
    x, y, width, height = (round(8 * side) for side in scanner.layout.pages[0].name)
    assert whole.crop((x, y, x + width, y + height)).getextrema()[0] > 200

    own = [reverse("scans:own_clip", args=[shown.clip.pk]), reverse("scans:own_marked", args=[exam.pk])]
    assert [student.get(url).status_code for url in own] == [404, 400]
    mark(answer, 3, cast.teacher, comment="还差两点")
    scanner.work()
    release(teacher, exam)
    assert all(url in result_page(student, exam).text for url in own)
    assert picture(student, own[0]).width > 1000
    for marked in (student.get(own[1]), archive_of(teacher, exam, scanner.work)):
        typed, returned = pdfium.PdfDocument(marked.getvalue())
        assert "还差两点" in typed.get_textpage().get_text_range()
        assert "3/6" in returned.get_textpage().get_text_range()
        [scan] = returned.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
        assert bytes(scan.get_data()) == jpeg_of(shown.clip)
    assert not any(jpeg_of(shown.clip) in bytes(piece.data) for piece in ArchivePiece.objects.all())


def test_ink_that_was_not_read_gets_no_score_until_a_teacher_has_looked(cast, exam, teacher, scanner, work):
    [drawn] = scanner.fill("00123")
    x, y, *_size = scanner.layout.pages[0].box_of(1)
    stroke(drawn, (x + 20, y + 40), (x + 50, y + 5), (x + 80, y + 40), (x + 20, y + 40))
    enrol(cast.course, "00125")
    scanner.upload([drawn, *scanner.fill("00124"), *scanner.fill("00125")])
    drawing, blank = scanner.answers("00123")[0], scanner.answers("00124")[0]
    assert (drawing.score, blank.score) == (None, 0)
    assert Desk(teacher, drawing.question).answer == drawing
    group = teacher.get(reverse("grading:group", args=[blank.pk])).context["page"]
    assert [len(copies.ids) for copies in group] == [2]
    mark(blank, 0, cast.teacher)
    work()
    assert scanner.scores("00123")[0] is None
    assert release(teacher, exam).status_code == 400

    mark(drawing, 5, cast.teacher)
    work()
    assert [scanner.scores(number)[0] for number in ("00123", "00125")] == [5, 0]
    assert second_looks_in([drawing.question]) == {drawing.question_id: {}}
    fix(teacher, scanner.answers("00123")[0], "固定植株")
    work()
    fixed = scanner.answers("00123")[0]
    assert (fixed.text, fixed.machine_points, fixed.current_mark) == ("固定植株", 2, 5)
    assert release(teacher, exam).status_code == 302


def test_a_double_bubble_is_asked_about(teacher, scanner, work):
    scanner.upload(scanner.fill("00123", {2: "AB"}))
    [answer] = scanner.page().context["bubbles"]
    assert scanner.scores("00123")[1] is None
    assert fix(teacher, answer, ["B"]).status_code == 200
    assert fix(teacher, answer, ["A"]).status_code == 409
    work()
    assert scanner.scores("00123")[1] == 2
    assert not scanner.page().context["bubbles"]


def test_doubtful_pages_wait_for_the_teacher_and_hold_up_the_release(cast, exam, teacher, scanner):
    enrol(cast.course, "00125")
    pages = [*scanner.fill("00123", {2: "A"}), *scanner.fill("00123", {2: "B"}), *scanner.fill("77777", {2: "C"})]
    scanner.upload([*pages, scribbled_note()])
    doubts = dict(scanner.doubts())
    assert doubts.keys() == {"doubled_number", "unknown_number", "unrecognised"}
    assert not exam.attempts.exists()
    first, second = doubts["doubled_number"]
    assert "Nobody on the roster" in scanner.decide("give", pages=second, student="无此人")
    scanner.decide("give", pages=second, student="学生乙")
    assert [scanner.texts(number)[1] for number in ("00123", "00124")] == ["A", "B"]
    assert readiness(exam).scans_to_sort
    assert "already has this page" in scanner.decide("give", pages=doubts["unknown_number"][0], student="00123")

    enrol(cast.course, "77777")
    scanner.page()
    scanner.work()
    assert scanner.texts("77777")[1] == "C"
    [note] = doubts["unrecognised"]
    for number in ("77777", "00124"):
        scanner.decide("give", pages=note, student=number, questions=exam.paper()[0].pk)
    assert (scanner.scores("77777")[0], scanner.scores("00124")[0]) == (0, None)
    assert not readiness(exam).scans_to_sort
    assert "a name may be here" in teacher.get(reverse("grading:answer", args=[scanner.answers("00124")[0].pk])).text

    # A sheet takes its marks along, and leaves its first student absent.
    mark(scanner.answers("00123")[0], 4, cast.teacher)
    scanner.decide("give", pages=first, student="00125")
    assert scanner.answers("00125")[0].current_mark == 4
    assert scanner.answers("00123") == []
    scanner.decide("set_aside", pages=first)
    assert scanner.answers("00125") == []
    scanner.decide("give", pages=first, student="00123")
    assert scanner.answers("00123")[0].current_mark == 4
    scanner.decide("set_aside", pages=first)
    assert scanner.page().context["unused_count"] == 1
    assert "1 page was deleted" in scanner.decide("delete_unused")
    assert ScannedPage.objects.count() == ScanPicture.objects.count() == 3


def test_scanning_again_doubles_nothing_and_fills_in_a_missing_back(cast, exam, teacher, work):
    scanner = Scanner(teacher, exam, work, two_sided="on", **{f"lines-{exam.paper()[0].pk}": 20})
    front, back = scanner.fill("00123", name="学生甲")
    scanner.upload([front])
    [missing] = scanner.page().context["missing"]
    assert (missing.student.number, missing.pages) == ("00123", [2])
    assert scanner.scores("00123")[-1] is None
    mark(scanner.answers("00123")[0], 1, cast.teacher)

    scanner.upload([front.rotate(1, fillcolor=255), back, front, back])
    assert scanner.doubts() == scanner.page().context["missing"] == []
    assert scanner.scores("00123") == [1, 2, 2, 1, 0]
    assert scanner.answers("00123")[0].current_mark == 1
    assert (Clip.objects.count(), ScannedPage.objects.count(), ScanPicture.objects.count()) == (6, 5, 3)


def test_a_scan_replaces_typed_answers_only_when_the_teacher_says_so(exam, scanner):
    attempt = hand_in(exam, "00123", "固定植株", "A")
    scanner.upload(scanner.fill("00123"))
    [(_kind, [sheet])] = scanner.doubts()
    assert scanner.texts("00123")[:2] == ["固定植株", "A"]
    scanner.decide("give", pages=sheet, student="00123")
    assert scanner.texts("00123")[:2] == ["", "B"]
    assert attempt.answers.get(question__position=1).kept_texts.get().text == "固定植株"


def test_a_sheet_is_read_as_it_was_printed_after_the_paper_is_edited(cast, exam, teacher, scanner, work):
    pages = scanner.fill("00123", {2: "B", 3: "AB", 4: "false"})
    first, single, multiple, *_rest = exam.paper()
    for question, options, key in ((single, ("海豚", "企鹅", "鲨鱼"), "A"), (multiple, ("蜜蜂", "蝴蝶"), "AB")):
        spec = question.rubric.spec
        html = replace(spec.html, options=tuple(f"<p>{option}</p>" for option in options))
        spec = replace(spec, options=options, html=html, key=replace(spec.key, text=key))
        revise_question(question, spec, author=cast.teacher, based_on=1)
    remove_question(first)
    assert "make the sheet again" in teacher.get(reverse("scans:paper", args=[exam.pk])).text
    Scanner(teacher, exam, work)
    scanner.upload(pages)
    assert scanner.texts("00123")[:3] == ["A", "A", "false"]
    # The student also chose an option that has gone.
    assert scanner.scores("00123")[:3] == [2, None, 1]


def test_an_interrupted_upload_goes_on_from_where_it_stopped(scanner, work):
    data = bytes(range(256)) * 30
    [file] = scanner.begin({"a.pdf": data}).json()["files"]
    for start in (0, 0, 5000):
        assert scanner.send(file["id"], start, data[start : start + 1000]).json() == {"received": 1000}
    work()
    assert "has not arrived whole" in scanner.page().text
    assert scanner.begin({"a.pdf": data}).json()["files"] == [{"id": file["id"], "received": 1000}]
    assert scanner.send(file["id"], 1000, data[1000:] + b"more").status_code == 400
    scanner.send(file["id"], 1000, data[1000:])
    assert b"".join(part.data for part in FilePart.objects.order_by("start")) == data


def test_a_damaged_or_oversized_file_is_refused_by_name(exam, scanner):
    scanner.upload(b"%PDF-1.7 and no more", name="坏的.pdf")
    assert [file.name for file in scanner.page().context["failed_files"]] == ["坏的.pdf"]
    assert not readiness(exam).scans_to_sort
    url = reverse("scans:begin", args=[exam.pk])
    refused = scanner.client.post(url, [{"name": "大的.pdf", "size": 2**31}], content_type="application/json")
    assert (refused.status_code, "大的.pdf" in refused.text) == (400, True)


def test_a_page_that_keeps_stopping_the_worker_is_listed_and_the_rest_are_read(scanner, work):
    data = as_pdf([*scanner.fill("00123"), *scanner.fill("00124")])
    [file] = scanner.begin({"a.pdf": data}).json()["files"]
    scanner.send(file["id"], 0, data)
    ScanFile.objects.update(page_count=2, tries=MAX_TRIES)
    work()
    assert [kind for kind, _sheets in scanner.doubts()] == ["damaged"]
    assert scanner.texts("00124")[1] == "B"
