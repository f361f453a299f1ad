from django.urls import reverse

from tests.structured import make_structured_exam


def test_the_printed_paper_has_its_key_only_when_asked(cast, client_of):
    exam = make_structured_exam(cast)
    teacher, url = client_of(cast.teacher), reverse("scans:paper", args=[exam.pk])
    plain, keyed = teacher.get(url).text, teacher.get(url, {"key": ""}).text
    for page in (plain, keyed):
        assert page.count("登鹳雀楼") == page.count("某小店") == 1
        assert "绝句" in page
        assert "Answer 1 of these 2 questions" in page
    assert "需求富有弹性" not in plain
    assert "需求富有弹性" in keyed
