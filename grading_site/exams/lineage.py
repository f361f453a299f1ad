"""Recognising a question that its teacher has set before, whether it was copied, uploaded again or typed again."""

import hashlib
import json
import re
from dataclasses import replace
from uuid import uuid4

from grading_site import richtext
from grading_site.accounts.models import User
from grading_site.exams.access import taught_exams
from grading_site.exams.models import Lineage, Question, RubricVersion
from grading_site.exams.types import kind_of
from grading_site.files.rubric_edits import with_edits_of
from termsim_engine.scoring import rubric as engine
from termsim_engine.scoring.keys import key_blanks, wordings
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


def first_family(spec: engine.Question, digest: str) -> str:
    """With no standard answer, a stem such as 第1题 or 作文 does not show that two questions are the same."""
    return uuid4().hex if spec.type is engine.QuestionType.OPEN and not spec.rubric.standard_answers else digest


def _latest_like(digest: str, author: User, **filters: int) -> Lineage | None:
    own = Lineage.objects.filter(question__exam__in=taught_exams(author), question__removed_at=None, **filters)
    return own.filter(digest=digest).order_by("pk").last()


def with_earlier_rubric(spec: engine.Question, material_html: str, *, author: User) -> engine.Question:
    """A question that is uploaded again gets back what its file lacks: edited scoring points, or accepted wordings."""
    key = spec.key if kind_of(spec.type).has_blanks else None
    same = _latest_like(digest_of(spec, material_html), author) if key or spec.rubric.standard_answers else None
    if same is None:
        return spec
    if key:
        return replace(spec, key=_with_earlier_wordings(key, same, author))
    return replace(spec, rubric=with_edits_of(same.question.rubric.spec, spec))


def _with_earlier_wordings(key: engine.Key, same: Lineage, author: User) -> engine.Key:
    """A key that the question has never had was rewritten in the file, and so is left as it is."""
    last = same.question.rubric.spec.key
    if last is None or _first_wordings(last) != _first_wordings(key):
        return key
    versions = RubricVersion.objects.filter(
        question__lineage__family=same.family, question__exam__in=taught_exams(author)
    )
    if not any(each.spec.key and each.spec.key.text == key.text for each in versions):
        return key
    return replace(key, text=last.text, rejected=key.rejected or last.rejected)


def _first_wordings(key: engine.Key) -> list[str]:
    return [wordings(line)[0] for line in key_blanks(key)]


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
        if lineage.family and Lineage.objects.filter(family=lineage.family, question__lt=question.pk).exists():
            lineage.former_family = lineage.family
        lineage.family, lineage.declined = first_family(spec, digest), False
        if same := _latest_like(digest, author, question__lt=question.pk):
            if lineage.family == digest:
                lineage.family = same.family
            else:
                lineage.former_family = lineage.former_family or same.family
        lineage.teacher = author if engine.is_judged(spec) else None
    lineage.digest = digest
    lineage.save()


def inherit_lineage(copy: Question, original: Question, *, author: User) -> None:
    """A copy is known to be its original, whatever other questions read the same."""
    family, former = original.lineage.family, original.lineage.former_family
    Lineage.objects.filter(question=copy).update(family=family, former_family=former, teacher=author)
