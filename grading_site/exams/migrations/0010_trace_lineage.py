"""Stored questions can be reused. None starts to learn from earlier ones, so no grade changes."""

from typing import Any

import msgspec
from django.db import migrations

from grading_site.exams.lineage import digest_of
from termsim_engine.scoring.rubric import Question


def trace(apps: Any, _editor: Any) -> None:
    questions, lineage = apps.get_model("exams", "Question").objects, apps.get_model("exams", "Lineage")
    stored = questions.values_list("pk", "current_rubric__content", "material__html").iterator()
    digests = {pk: digest_of(msgspec.convert(spec, Question), material or "") for pk, spec, material in stored}
    lineage.objects.bulk_create([lineage(question_id=pk, digest=each, family=each) for pk, each in digests.items()])


class Migration(migrations.Migration):
    dependencies = [("exams", "0009_lineage")]
    operations = [migrations.RunPython(trace)]
