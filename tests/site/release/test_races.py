"""Two people acting at the same moment, each on a database connection of their own."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from grading_site.grading.marking import NewMark, record_marks
from grading_site.grading.models import Appeal, Mark, ReleasedScore
from grading_site.grading.release.actions import release_scores, withdraw_release
from grading_site.grading.release.appeals import decide_appeal, lodge_appeal
from grading_site.grading.release.readiness import readiness
from grading_site.refusals import Refusal
from tests.releasing import answer_to, mark, release

pytestmark = pytest.mark.django_db(transaction=True)


def race(*acts):
    """Whether each act went through, rather than being refused."""
    start = Barrier(len(acts), timeout=20)

    def run(act):
        start.wait()
        try:
            act()
        except Refusal:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


def releasing(exam, teacher):
    own_copy = type(exam).objects.get(pk=exam.pk)
    seen = readiness(own_copy).seen
    return partial(release_scores, own_copy, teacher=teacher, seen=seen, accept_doubtful=True, close_exam=True)


def test_two_teachers_releasing_release_once(cast, exam, sat):
    assert sum(race(releasing(exam, cast.teacher), releasing(exam, cast.admin))) == 1
    assert (exam.releases.count(), ReleasedScore.with_unfinished.count()) == (1, 10)


def test_of_two_teachers_marking_one_answer_one_is_told_of_the_other(cast, sat):
    answer = answer_to(sat[0], 1)
    give = partial(record_marks, answer.question, source=Mark.Source.SINGLE, saw_grade=True)
    won = race(
        partial(give, [NewMark(answer_id=answer.pk, points=Decimal(0))], teacher=cast.teacher),
        partial(give, [NewMark(answer_id=answer.pk, points=Decimal(1))], teacher=cast.admin),
    )
    assert (sum(won), Mark.objects.count(), answer_to(sat[0], 1).score) == (1, 1, won.index(True))


def test_a_mark_given_during_a_release_never_goes_out_unseen(cast, exam, sat, teacher, work):
    release(teacher, exam)
    answer, shown = answer_to(sat[0], 1), 2
    for seen_points in (3, 4, 5):
        mark(answer, seen_points, cast.teacher)
        work()
        released, _ = race(releasing(exam, cast.teacher), partial(mark, answer, 0, cast.admin))
        shown = seen_points if released else shown
        assert (answer_to(sat[0], 1).score, readiness(exam).moved) == (shown, 1)


def test_an_appeal_sent_twice_and_answered_twice_counts_once(cast, exam, sat, teacher):
    release(teacher, exam)
    lodge = partial(lodge_appeal, answer_to(sat[0], 1), reason="请再看一下")
    assert sum(race(lodge, lodge)) == 1
    won = race(*(partial(decide_appeal, Appeal.objects.get(), teacher=cast.teacher, points=Decimal(n)) for n in (0, 1)))
    assert (sum(won), Mark.objects.count()) == (1, 1)
    assert answer_to(sat[0], 1).score == Appeal.objects.get().outcome.points == won.index(True)


def test_an_appeal_decided_during_a_withdrawal_leaves_no_score_showing(cast, exam, sat, teacher):
    release(teacher, exam)
    appeal = lodge_appeal(answer_to(sat[0], 1), reason="请再看一下")
    decided, withdrawn = race(
        partial(decide_appeal, appeal, teacher=cast.teacher, points=Decimal(4)),
        partial(withdraw_release, exam, teacher=cast.admin),
    )
    answer = answer_to(sat[0], 1)
    assert withdrawn and answer.standing.released is None
    assert answer.score == (4 if decided else 2)
