"""What the tests of imports share."""

from grading_site.grading.scores import submitted_answers, with_scores


def stored(exam):
    """The student's number, the question's position, the text and the mark of each answer that counts."""
    answers = with_scores(submitted_answers(question__exam=exam))
    ordered = answers.order_by("attempt__student__number", "question")
    return list(ordered.values_list("attempt__student__number", "question__position", "text", "teacher_points"))
