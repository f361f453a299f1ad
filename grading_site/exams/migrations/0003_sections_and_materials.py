import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exams", "0002_slot_moves"),
    ]

    operations = [
        migrations.AddField(
            model_name="picture",
            name="digest",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="picture",
            name="exam",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="pictures", to="exams.exam"
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="custom_label",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="question",
            name="full_label",
            field=models.CharField(default="", max_length=70),
        ),
        migrations.AddField(
            model_name="question",
            name="label",
            field=models.CharField(default="", max_length=60),
        ),
        migrations.AddField(
            model_name="question",
            name="options_html",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="question",
            name="prompt_html",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="question",
            name="sort_order",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Material",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("html", models.TextField(blank=True)),
                ("compound", models.BooleanField(default=False)),
                ("version", models.PositiveIntegerField(default=1)),
                ("removed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "exam",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="materials", to="exams.exam"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="question",
            name="material",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="questions", to="exams.material"
            ),
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("heading", models.CharField(max_length=200)),
                ("instruction", models.TextField(blank=True)),
                ("choose", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("restarts_numbering", models.BooleanField(default=False)),
                (
                    "exam",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="sections", to="exams.exam"
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
            },
        ),
        migrations.AddField(
            model_name="material",
            name="section",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="materials", to="exams.section"
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="section",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="questions", to="exams.section"
            ),
        ),
    ]
