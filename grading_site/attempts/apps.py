from django.apps import AppConfig


class AttemptsConfig(AppConfig):
    name = "grading_site.attempts"

    def ready(self) -> None:
        from grading_site.attempts.counting import recount_answers
        from grading_site.exams.numbering import rearranged

        rearranged.connect(lambda sender, **_signal: recount_answers(sender.pk), weak=False, dispatch_uid="recount")
