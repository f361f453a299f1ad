from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_archive_and_delete_courses"),
    ]

    operations = [
        migrations.AddField(
            model_name="course",
            name="expected_attainment",
            field=models.PositiveSmallIntegerField(db_default=60, default=60, help_text="In percent."),
        ),
    ]
