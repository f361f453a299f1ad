"""The explorer. Each comparison has its own address, so the Back button returns to the one before."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from grading_site.accounts.access import signed_in_teacher
from grading_site.jobs.access import own_job
from grading_site.reports import drawing
from grading_site.reports.explorer import MAX_CHARS, compare_texts, explanation_of, start_comparison
from termsim_engine.similarity.explanation import Explanation, SimilarityMethod

EXAMPLES = [("医生", "大夫"), ("计算机网络", "电脑通信网"), ("植物的根从土壤里吸收水分", "树根吸取泥土中的水")]


class Texts(forms.Form):
    first = forms.CharField(label=_("First text"), max_length=MAX_CHARS)
    second = forms.CharField(label=_("Second text"), max_length=MAX_CHARS)


def explorer(request: HttpRequest) -> HttpResponse:
    user = signed_in_teacher(request)
    form = Texts(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("reports:comparison", start_comparison(**form.cleaned_data, owner=user).pk)
    return render(request, "reports/explorer.html", {"form": form, "examples": EXAMPLES})


@require_safe
def comparison(request: HttpRequest, job_id: UUID) -> HttpResponse:
    job = own_job(signed_in_teacher(request), job_id, compare_texts)
    context = {"form": Texts(initial=job.arguments), "job": job, "url": request.path}
    if explanation := explanation_of(job):
        context |= _workings(explanation)
    return render(request, f"reports/{'comparison' if request.headers.get('HX-Request') else 'explorer'}.html", context)


def _workings(explanation: Explanation) -> dict[str, Any]:
    workings: dict[str, Any] = {
        "explanation": explanation,
        "values": [(method, explanation.values.get(method)) for method in SimilarityMethod],
    }
    if cilin := explanation.cilin:
        workings["pairings"] = [
            (SimilarityMethod.CILIN_ALIGNMENT, drawing.columns(cilin, cilin.alignment)),
            (SimilarityMethod.CILIN_GREEDY, drawing.columns(cilin, cilin.greedy)),
        ]
    if hownet := explanation.hownet:
        workings["senses"] = [
            (SimilarityMethod.HOWNET_DISTANCE, hownet.distance),
            (SimilarityMethod.HOWNET_DEPTH_DENSITY, hownet.depth_density),
        ]
    if parsed := explanation.dependency:
        if not (parsed.first.arcs and parsed.second.arcs):
            workings["inapplicable"] = [SimilarityMethod.DEPENDENCY, SimilarityMethod.DEPENDENCY_ONE_TO_ONE]
        numbered = list(enumerate(parsed.one_to_one, 1))
        workings["trees"] = [
            drawing.draw_tree(parsed.first, {pair.first_node: number for number, pair in numbered}),
            drawing.draw_tree(parsed.second, {pair.second_node: number for number, pair in numbered}),
        ]
        workings["tuples"] = [
            (SimilarityMethod.DEPENDENCY_ONE_TO_ONE, parsed.one_to_one),
            (SimilarityMethod.DEPENDENCY, parsed.pairs),
        ]
    return workings
