from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("grading", "0003_appeal_reply_unread")]

    operations = [migrations.RenameModel("Score", "AnswerStanding")]
