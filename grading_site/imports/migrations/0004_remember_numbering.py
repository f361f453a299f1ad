from typing import Any

from django.db import migrations


def remember_numbering(apps: Any, schema_editor: Any) -> None:
    """Files that were imported before exams remembered them number the questions as the paper does now."""
    matches = apps.get_model("imports", "FileMatch").objects
    imported = apps.get_model("exams", "Exam").objects.filter(attempts__ending="import").distinct()
    for exam in imported.exclude(pk__in=matches.values("exam")):
        numbering = [
            {"question_id": one.pk, "question": {"type": one.type, "prompt": one.prompt, "label": one.label}}
            for one in exam.questions.filter(removed_at=None).order_by("position")
        ]
        matches.create(exam=exam, digest="", content={"numbering": numbering})


class Migration(migrations.Migration):
    dependencies = [
        ("attempts", "0001_initial"),
        ("exams", "0004_rich_text_and_labels"),
        ("imports", "0003_upload_data"),
    ]

    operations = [migrations.RunPython(remember_numbering, migrations.RunPython.noop)]
