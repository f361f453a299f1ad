from django.apps import AppConfig


class ScansConfig(AppConfig):
    name = "grading_site.scans"

    def ready(self) -> None:
        from grading_site.attempts.invigilation import answers_changed
        from grading_site.attempts.tries import try_begun
        from grading_site.imports.responses.writing import pictures_imported
        from grading_site.jobs.sharing import OTHER_WORK
        from grading_site.scans.photos import copy_photos, follow_typed_text, keep_imported_pictures
        from grading_site.scans.tasks import scan_turns

        OTHER_WORK.add(scan_turns)
        answers_changed.connect(follow_typed_text)
        try_begun.connect(copy_photos)
        pictures_imported.connect(keep_imported_pictures)
