"""A page with editors, and a place to send pictures, beside the site's own addresses."""

from hashlib import sha256

from django import forms
from django.http import HttpResponse, JsonResponse
from django.template import RequestContext, Template
from django.urls import path

from grading_site.refusals import Refusal
from grading_site.richtext.forms import RichTextField
from grading_site.urls import urlpatterns as site

PAGE = """{% extends "base.html" %}
{% block head %}{% include "richtext/editor.html" %}{% endblock %}
{% block content %}<form method="post" class="panel" data-picture-url="/pictures/">
{% csrf_token %}{{ form }}<button id="save">Save</button></form>
<div id="shown" class="panel">{{ form.cleaned_data.stem|rich }}</div>{% endblock %}"""
pictures = {}


class Question(forms.Form):
    stem = RichTextField()
    option = RichTextField(compact=True, required=False)


def edit(request):
    form = Question(request.POST or None, initial=request.GET.dict())
    form.is_valid()
    return HttpResponse(Template(PAGE).render(RequestContext(request, {"form": form})))


def upload(request):
    if not (data := request.FILES["file"].read()).startswith(b"\x89PNG"):
        raise Refusal("That is not a picture.")
    pictures[digest := sha256(data).hexdigest()] = data
    return JsonResponse({"src": f"/pictures/{digest}/"})


urlpatterns = [
    path("edit/", edit),
    path("pictures/", upload),
    path("pictures/<digest>/", lambda request, digest: HttpResponse(pictures[digest], content_type="image/png")),
    *site,
]
