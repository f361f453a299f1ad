from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("attempts", "0003_deleted")]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="uncounted",
            field=models.CharField(
                blank=True,
                choices=[("not_chosen", "Not chosen"), ("extra", "Extra, not counted")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
    ]
