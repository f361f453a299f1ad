from django.db import models
from django.utils import timezone

from grading_site.accounts.models import User


class Token(models.Model):
    """Only a hash of the secret is kept. A token stops working when its owner's password is changed or reset."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    password_stamp = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
