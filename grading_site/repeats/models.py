from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that the site has received. `response` is null while its view runs, and empty once it has been erased."""

    digest = models.CharField(max_length=64, primary_key=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)
    response = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.digest
