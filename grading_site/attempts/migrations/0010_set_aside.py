from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("attempts", "0009_excuses")]

    operations = [
        migrations.RemoveConstraint(model_name="attempt", name="one_try_counts"),
        migrations.RenameField(model_name="attempt", old_name="deleted", new_name="set_aside"),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                condition=models.Q(("set_aside", False)), fields=("exam", "student"), name="one_try_counts"
            ),
        ),
    ]
