"""Stand in for Celery's loop, so that tests decide when the work happens. tests/system runs real workers."""

from datetime import timedelta
from unittest import mock

from grading_site.grading.assessing import pending_answers
from grading_site.grading.careful.consulting import answers_to_consult
from grading_site.grading.careful.judging import answers_to_judge
from grading_site.grading.learning import ready_to_learn
from grading_site.grading.reuse.precedents import precedents_to_judge
from grading_site.grading.tasks import consult, grade_next, sweep
from grading_site.jobs.models import Job
from grading_site.jobs.tasks import run_job
from grading_site.llm.sending import send, take_next
from grading_site.scans.tasks import scan_turns


@mock.patch("grading_site.attempts.rush.RUSH_WINDOW", timedelta())
def work(*, careful=True):
    sweep()
    for _ in range(1000):
        if not step(careful):
            sweep()
            if not step(careful):
                return
    raise AssertionError("the work never ends")


def step(careful):
    if taken := take_next():
        send(*taken)
    elif job := Job.objects.filter(state=Job.State.PENDING).order_by("sent_at").first():
        run_job(str(job.pk), job.step)
    elif (
        pending_answers().exists()
        or ready_to_learn().exists()
        or (careful and (answers_to_judge().exists() or precedents_to_judge().exists()))
        or scan_turns()
    ):
        grade_next()
    elif careful and answers_to_consult().exists():
        consult()
    else:
        return False
    return True
