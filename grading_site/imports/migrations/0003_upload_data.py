from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("imports", "0002_file_matches")]

    operations = [migrations.RenameModel("Part", "UploadData")]
