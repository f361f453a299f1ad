"""The Celery app, and work that a person is waiting for."""
