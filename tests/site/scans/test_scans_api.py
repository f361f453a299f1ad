from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.api_client import Api
from tests.scanning import photo_of
from tests.sheets.filling import as_pdf, fill


def put_file(api, path, data):
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("part", data)})
    return api.client.put(f"/api/{path}", body, content_type=MULTIPART_CONTENT).json()


def test_a_program_prints_uploads_sorts_out_and_corrects(cast, exam, work):
    api, scans = Api(cast.teacher), f"exams/{exam.pk}/scans/"
    options = {"digits": 5, "boxes": [{"question_id": exam.paper()[0].pk, "lines": 3}]}
    sheet = api("post", f"exams/{exam.pk}/sheets/", options, 201)
    assert api.client.get(f"/api/sheets/{sheet['id']}/").getvalue().startswith(b"%PDF")
    data = as_pdf(fill(exam.printed_sheets.get().layout, "00929", {2: "AB"}))
    [file] = api("post", scans, {"files": [{"name": "a.pdf", "size": len(data)}]}, 201)["files"]
    assert put_file(api, f"scan-files/{file['id']}/0/", data)["received"] == len(data)
    work()
    [doubt] = api("get", scans)["doubts"]
    assert (doubt["kind"], doubt["pages"][0]["number"]) == ("unknown_number", "00929")
    student = cast.course.students.first()
    api("post", f"{scans}give/", {"page_ids": [doubt["pages"][0]["id"]], "student_id": student.pk}, 204)
    [doubted] = [each for each in api("get", f"exams/{exam.pk}/handwriting/")["results"] if each["doubts"]]
    api("put", f"answers/{doubted['answer_id']}/transcript/", {"text": "b"}, 204)
    work()
    assert api("get", f"answers/{doubted['answer_id']}/")["score"] == 2


def test_a_program_attaches_and_removes_a_photo(cast, exam):
    Api(cast.teacher)("patch", f"exams/{exam.pk}/", {"takes_photos": True})
    api = Api(cast.student)
    attempt = api("post", f"my/exams/{exam.pk}/start/")["attempt"]
    path = f"my/attempts/{attempt['id']}/questions/{exam.paper()[0].pk}/photos/first/"
    assert put_file(api, path, photo_of(""))["state"] == "shown"
    api("delete", path, status=204)
    assert not exam.scan_pictures.exists()
