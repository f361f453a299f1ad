import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_job_not_before"),
        ("scans", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ArchivePiece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("papers_before", models.PositiveIntegerField()),
                ("part", models.JSONField(null=True)),
                ("titles", models.JSONField(null=True)),
                ("data", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"),
                ),
                (
                    "picture",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scans.scanpicture",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]
