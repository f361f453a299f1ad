"""The machine as a second marker: which marks deserve another look, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grading_site.attempts.models import HAS_UNSURE_TRANSCRIPT
from grading_site.exams.models import Question
from grading_site.grading.models import Mark, QuestionState
from grading_site.grading.scores import HAS_CURRENT_MARK, enrolled_answers, with_scores
from termsim_engine.clustering.group import Grouping
from termsim_engine.learning.second_look import MarkedAnswer, second_looks


@dataclass(frozen=True)
class SecondLook:
    """Why a mark is queried: it is `far` from the held-out grade, or differs from the like answers in `unlike`.

    An `outlying` mark moves no other grade until the teacher keeps it.
    """

    far: bool
    unlike: tuple[int, ...]
    outlying: bool


def second_looks_in(questions: Sequence[Question]) -> dict[int, dict[int, SecondLook]]:
    """The marks to look at again, by question id and then by answer id, the most pressing first."""
    rows = (
        with_scores(enrolled_answers(question__in=questions))
        .filter(HAS_CURRENT_MARK)
        # A mark that was imported without its answer cannot be compared with anything.
        .exclude(text="", standing__mark__source=Mark.Source.IMPORT)
        .order_by("pk")
        .values_list(
            "question",
            "pk",
            "standing__mark__source",
            "text",
            "teacher_points",
            "machine_points",
            "grade__uncertainty",
            "grade__group",
            "grade__outlying",
            HAS_UNSURE_TRANSCRIPT,
        )
    )
    by_question = defaultdict(list)
    for question_id, *row in rows:
        by_question[question_id].append(row)
    # The dependency method groups by sentence structure, which promises no like score.
    loose = QuestionState.objects.filter(question__in=questions, grouping=Grouping.DEPENDENCY.value)
    loosely_grouped = set(loose.values_list("pk", flat=True))
    return {each.pk: _find(each, by_question[each.pk], each.pk not in loosely_grouped) for each in questions}


def _find(question: Question, rows: Sequence[list], by_group: bool) -> dict[int, SecondLook]:
    maximum, judged = float(question.max_score), question.kind.is_open
    marked = [
        MarkedAnswer(
            # Two drawings have the same transcript, and need not have the same mark.
            text=f"\0{pk}" if unsure else text,
            mark=float(mark) / maximum,
            # Overruling a key is deliberate.
            grade=float(grade) / maximum if judged and grade is not None else None,
            deviation=(uncertainty or 0) / maximum,
            group=group if by_group else None,
            outlying=bool(outlying),
        )
        for pk, _source, text, mark, grade, uncertainty, group, outlying, unsure in rows
    ]
    return {
        rows[look.index][0]: SecondLook(
            look.far, tuple(rows[other][0] for other in look.unlike), marked[look.index].outlying
        )
        for look in second_looks(marked)
        if _comes_back(rows[look.index][1], marked[look.index].outlying)
    }


def _comes_back(source: str, outlying: bool) -> bool:
    """Whoever marks again or decides an appeal has the grade in sight. An appeal returns only to be learnt from."""
    return outlying if source == Mark.Source.APPEAL else source != Mark.Source.SECOND
