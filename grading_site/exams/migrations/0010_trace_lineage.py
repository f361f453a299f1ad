"""Stored questions can be reused. None starts to learn from earlier ones, so no grade changes."""

from typing import Any

import msgspec
from django.db import migrations

from grading_site.exams.lineage import digest_of, first_family
from termsim_engine.scoring.rubric import Question


def trace(apps: Any, _editor: Any) -> None:
    questions, lineage = apps.get_model("exams", "Question").objects, apps.get_model("exams", "Lineage")
    stored = questions.values_list("pk", "current_rubric__content", "material__html").iterator()
    rows = []
    for pk, content, material in stored:
        digest = digest_of(spec := msgspec.convert(content, Question), material or "")
        rows.append(lineage(question_id=pk, digest=digest, family=first_family(spec, digest)))
    lineage.objects.bulk_create(rows)


class Migration(migrations.Migration):
    dependencies = [("exams", "0009_lineage")]
    operations = [migrations.RunPython(trace)]
