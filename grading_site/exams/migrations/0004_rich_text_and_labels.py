"""Give stored questions their labels and rich text, with their pictures below the stem as before."""

from hashlib import sha256
from typing import Any

from django.db import migrations

from grading_site.richtext import from_text, picture_tag


def convert(apps: Any, schema_editor: Any) -> None:
    for exam in apps.get_model("exams", "Exam").objects.all():
        questions = list(exam.questions.order_by("position", "pk"))
        order = [question for question in questions if not question.removed_at]
        # A removed question's position is the one that it had when it was removed.
        removed = sorted((question for question in questions if question.removed_at), key=lambda one: one.removed_at)
        for question in reversed(removed):
            order.insert(question.position - 1, question)
        for sort_order, question in enumerate(order, 1):
            question.sort_order = sort_order
            question.label = question.full_label = str(question.position)
            _format(question, _adopt_pictures(apps, question))


def _adopt_pictures(apps: Any, question: Any) -> str:
    tags = []
    for picture in apps.get_model("exams", "Picture").objects.filter(question=question).order_by("pk"):
        picture.exam_id, picture.digest = question.exam_id, sha256(picture.data).hexdigest()
        picture.save(update_fields=["exam", "digest"])
        tags.append(picture_tag(picture.digest))
    return f"<p>{''.join(tags)}</p>" if tags else ""


def _format(question: Any, pictures: str) -> None:
    question.prompt_html = from_text(question.prompt) + pictures
    question.options_html = [from_text(option) for option in question.options]
    question.save()
    for version in question.rubric_versions.all():
        content = version.content
        content["html"] = {
            "prompt": from_text(content["prompt"]) + pictures,
            "options": [from_text(option) for option in content["options"]],
            "standard_answers": [from_text(answer["text"]) for answer in content["rubric"]["standard_answers"]],
        }
        version.save(update_fields=["content"])


class Migration(migrations.Migration):
    dependencies = [("exams", "0003_sections_and_materials")]
    operations = [migrations.RunPython(convert)]
