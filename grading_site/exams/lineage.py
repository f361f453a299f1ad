"""Recognising a question that its teacher has set before, whether it was copied, uploaded again or typed again."""

import hashlib
import json
import re

from grading_site import richtext
from grading_site.accounts.models import User
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Lineage, Question
from termsim_engine.scoring import rubric as engine
from termsim_engine.text.normalize import fold

_LAYOUT = re.compile(r"(?<![A-Za-z\d])\s+|\s+(?![A-Za-z\d])")


def digest_of(spec: engine.Question, material_html: str) -> str:
    """Of what is asked and what a right answer says. Points, scoring points, width and spacing do not count.

    A closed question's key is left out, because it grows as wordings are accepted.
    """
    texts = [spec.material, spec.prompt, *spec.options, *(each.text for each in spec.rubric.standard_answers)]
    read = [_LAYOUT.sub("", fold(text, exact=True)) for text in texts]
    pictures = richtext.picture_digests(material_html + spec.html.joined)
    return hashlib.sha256(json.dumps([spec.type.value, read, sorted(pictures)]).encode()).hexdigest()


def trace_lineage(question: Question, spec: engine.Question, *, author: User) -> None:
    """Put a new or edited question in the family of its author's latest one like it.

    Once students have answered, an edit is a correction. Before that it may make another question, as when last
    year's paper is copied and written over, so the question leaves its family.
    """
    digest = digest_of(spec, question.material.html if question.material else "")
    lineage = Lineage.objects.filter(question=question).first() or Lineage(question=question)
    if digest == lineage.digest:
        return
    if not (lineage.digest and question.answers.exists()):
        earlier = Lineage.objects.filter(question__lt=question.pk)
        if lineage.family and earlier.filter(family=lineage.family).exists():
            lineage.former_family = lineage.family
        same = earlier.filter(digest=digest, question__exam__in=taught_exams(author)).order_by("pk").last()
        lineage.family, lineage.declined = same.family if same else digest, False
        # With no standard answer, a stem such as 第1题 or 作文 does not show that it is the same question.
        lineage.teacher = author if engine.is_judged(spec) else None
    lineage.digest = digest
    lineage.save()
