from django.contrib.auth.hashers import Argon2PasswordHasher


class Hasher(Argon2PasswordHasher):
    """OWASP's Argon2id setting. Django's default is twelve times the work, too much for a class signing in at once."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
