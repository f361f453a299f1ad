import pytest
from django.urls import reverse

from grading_site.jobs.models import Job
from termsim_engine.similarity.explanation import SimilarityMethod


@pytest.fixture
def client(cast, client_of):
    return client_of(cast.teacher)


@pytest.fixture
def start(client):
    return lambda first, second: client.post(reverse("reports:explorer"), {"first": first, "second": second})


def test_the_page_waits_for_the_worker_and_then_shows_why(client, start, work):
    address = start("医生", "大夫").url
    assert "Working…" in client.get(address).text
    work()
    response = client.get(address, headers={"HX-Request": "true"})
    assert "<html" not in response.text
    assert dict(response.context["values"])[SimilarityMethod.CILIN_ALIGNMENT] == 1
    cilin = response.context["explanation"].cilin
    assert any(response.text.count(code) == 4 for code in set(cilin.first[0].codes) & set(cilin.second[0].codes))
    assert "no tuples to match" in response.text


def test_every_word_and_arc_of_two_sentences_is_drawn(client, start, work):
    address = start("小猫在院子里追蝴蝶", "小狗追皮球").url
    work()
    context = client.get(address).context
    explanation = context["explanation"]
    for _, columns in context["pairings"]:
        assert [column.first for column in columns if column.first] == list(explanation.cilin.first)
        assert sorted(column.second.text for column in columns if column.second) == sorted(
            word.text for word in explanation.cilin.second
        )
    parsed = explanation.dependency
    for drawn, tree in zip(context["trees"], (parsed.first, parsed.second), strict=True):
        assert len(drawn.arcs) == len(tree.arcs) > 0
        assert sorted(arc.match for arc in drawn.arcs if arc.match) == list(range(1, len(parsed.one_to_one) + 1))


def test_without_hownet_the_rest_is_still_shown(client, start, work):
    address = start("医生", "大夫").url
    work()
    job = Job.objects.get()
    job.result["hownet"] = None
    job.result["values"].pop("hownet-distance", None)
    job.save()
    assert "HowNet is not installed" in client.get(address).text


@pytest.mark.parametrize(("first", "second"), [("<b>根</b>", "。。。"), ("\u200b", "😀"), ("根" * 100, "a b")])
def test_odd_texts_are_compared_and_stay_text(first, second, client, start, work):
    address = start(first, second).url
    work()
    text = client.get(address).text
    assert "Similarity by each method" in text
    assert "<b>根" not in text


@pytest.mark.parametrize("first", ["", " ", "根" * 101, "根\0"])
def test_an_empty_or_long_text_is_refused_and_the_other_is_kept(first, start):
    response = start(first, "树根")
    assert response.context["form"].errors.keys() == {"first"}
    assert 'value="树根"' in response.text
    assert not Job.objects.exists()


def test_a_comparison_is_its_owners_alone(cast, client_of, start):
    assert client_of(cast.other_teacher).get(start("根", "茎").url).status_code == 404
    assert client_of(cast.student).get(reverse("reports:explorer")).status_code == 404


def test_the_example_terms_score_by_every_method_that_applies_to_them(client, start, work):
    address = start("计算机网络", "电脑通信网").url
    work()
    page = client.get(address)
    assert page.text.count("For sentences only") == 2
    assert [method for method, value in page.context["values"] if value == 0] == page.context["inapplicable"]
