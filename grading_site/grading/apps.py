from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "grading_site.grading"

    def ready(self) -> None:
        from grading_site.attempts.tries import try_counted
        from grading_site.grading.tries import carry_over

        try_counted.connect(carry_over)
