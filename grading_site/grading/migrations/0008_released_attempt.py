import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attempts", "0005_claimable_answer"),
        ("grading", "0007_outliers_and_taught_points"),
    ]

    operations = [
        migrations.AddField(
            model_name="releasedscore",
            name="attempt",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="attempts.attempt",
            ),
        ),
    ]
