from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exams", "0010_trace_lineage"),
    ]

    operations = [
        migrations.AddField(
            model_name="question",
            name="objectives",
            field=models.JSONField(
                default=list, help_text="Course objectives (课程目标). A numbered one is its number."
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="topics",
            field=models.JSONField(default=list, help_text="Knowledge points (知识点)."),
        ),
    ]
