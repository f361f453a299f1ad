import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exams", "0004_rich_text_and_labels"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="picture",
            name="question",
        ),
        migrations.AlterField(
            model_name="picture",
            name="digest",
            field=models.CharField(db_index=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="picture",
            name="exam",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="pictures", to="exams.exam"
            ),
        ),
    ]
