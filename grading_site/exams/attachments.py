"""Adding and removing a picture without writing HTML, for programs."""

import re
from dataclasses import replace

from django.db import transaction

from grading_site.accounts.models import User
from grading_site.exams.materials import change_material
from grading_site.exams.models import Picture, Question
from grading_site.exams.numbering import lock_exam
from grading_site.exams.pictures import store_pictures
from grading_site.exams.questions import revise_question
from grading_site.files import values
from grading_site.files.formatting import with_pictures
from termsim_engine.scoring.rubric import Html


@transaction.atomic
def attach_picture(question: Question, picture: values.Picture, *, author: User) -> None:
    """Below the stem."""
    store_pictures(question.exam, [picture])
    question.refresh_from_db()
    html = question.rubric.spec.html
    _reformat(question, replace(html, prompt=with_pictures(html.prompt, [picture.digest])), author)


@transaction.atomic
def detach_picture(picture: Picture, *, author: User) -> None:
    """Take it out of every text of its exam, and delete it."""
    tag = re.compile(f"<img [^>]*{picture.digest}[^>]*>")

    def without(html: str) -> str:
        return tag.sub("", html)

    exam = lock_exam(picture.exam)
    for material in exam.materials.filter(html__contains=picture.digest):
        html = without(material.html)
        change_material(material, html=html, compound=material.compound, author=author, based_on=material.version)
    for question in exam.questions.filter(current_rubric__content__icontains=picture.digest):
        old = question.rubric.spec.html
        options, standards = tuple(map(without, old.options)), tuple(map(without, old.standard_answers))
        _reformat(question, Html(prompt=without(old.prompt), options=options, standard_answers=standards), author)
    exam.pictures.filter(digest=picture.digest).delete()


def _reformat(question: Question, html: Html, author: User) -> None:
    version = question.rubric
    revise_question(question, replace(version.spec, html=html), author=author, based_on=version.number)
