from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("grading", "0004_answer_standing")]

    operations = [
        migrations.RemoveConstraint("Place", "one_place_a_teacher"),
        migrations.RemoveConstraint("Sighting", "one_sighting_an_answer"),
        migrations.RenameModel("Place", "DeskState"),
        migrations.RenameModel("Sighting", "SeenGrade"),
        migrations.AddConstraint(
            "DeskState", models.UniqueConstraint(fields=["question", "teacher"], name="one_desk_a_teacher")
        ),
        migrations.AddConstraint(
            "SeenGrade", models.UniqueConstraint(fields=["teacher", "answer"], name="one_seen_grade_an_answer")
        ),
    ]
