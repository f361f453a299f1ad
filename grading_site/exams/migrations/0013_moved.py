from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exams", "0012_classes"),
    ]

    operations = [
        migrations.AddField(
            model_name="exam",
            name="moved",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
