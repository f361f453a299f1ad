"""A stored paper as plain values and back: for import, export and copying."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import transaction

from grading_site import richtext
from grading_site.accounts.models import User
from grading_site.exams.lineage import inherit_lineage, with_earlier_rubric
from grading_site.exams.materials import add_material
from grading_site.exams.models import Exam, Picture, Question, Section
from grading_site.exams.numbering import lock_unreleased, renumber
from grading_site.exams.pictures import as_file, store_pictures
from grading_site.exams.questions import create_question
from grading_site.exams.sections import add_section
from grading_site.files import values
from grading_site.files.specs import from_spec, to_spec
from grading_site.outline import main_questions, split_label


def question_values(questions: Sequence[Question]) -> list[values.PaperQuestion]:
    materials = [question.material.html if question.material else "" for question in questions]
    shown = [
        richtext.picture_digests(material + question.rubric.spec.html.joined)
        for question, material in zip(questions, materials, strict=True)
    ]
    stored = Picture.objects.filter(exam__in={each.exam_id for each in questions}, digest__in=set().union(*shown))
    pictures = {picture.digest: as_file(picture) for picture in stored}
    return [
        from_spec(
            question.rubric.spec,
            label=question.label,
            explanation=question.rubric.explanation,
            objectives=tuple(question.objectives),
            topics=tuple(question.topics),
            section=section_values(question.section),
            material=material,
            pictures=tuple(pictures[digest] for digest in digests),
        )
        for question, material, digests in zip(questions, materials, shown, strict=True)
    ]


def paper_values(exam: Exam) -> values.Paper:
    questions = list(exam.paper().select_related("current_rubric"))
    places = [question.section.position if question.section else 0 for question in questions]
    return values.Paper(
        title=exam.title,
        instructions=exam.instructions,
        questions=tuple(question_values(questions)),
        empty_sections=tuple(
            (sum(place < section.position for place in places), empty)
            for section in exam.sections.all()
            if section.position not in places and (empty := section_values(section))
        ),
    )


@transaction.atomic
def append_questions(
    exam: Exam,
    questions: Sequence[values.PaperQuestion],
    *,
    empty_sections: Sequence[tuple[int, values.Section]] = (),
    author: User,
    originals: Sequence[Question] = (),
) -> list[Question]:
    """With their sections, materials and pictures. They keep their labels only if they begin the paper.

    `originals` are the author's earlier questions that these are copies of, one for each.
    """
    lock_unreleased(exam)
    store_pictures(exam, (picture for question in questions for picture in question.pictures))
    keep_labels, section, added = not exam.paper().exists(), exam.sections.last(), list[Question]()
    waiting = deque(empty_sections)

    def add_empty_sections() -> None:
        while waiting and waiting[0][0] <= len(added):
            add_section(exam, **vars(waiting.popleft()[1]))

    for heading, grouped in groupby(questions, lambda question: question.section):
        members = list(grouped)
        if heading:
            add_empty_sections()
            restarts = bool(added) and split_label(members[0].label)[0] == "1"
            section = add_section(
                exam,
                heading=heading.heading,
                instruction=heading.instruction,
                choose=heading.choose,
                restarts_numbering=restarts,
            )
        for html, compound, block in _blocks(members):
            material = add_material(exam, html=html, compound=compound, author=author) if html or compound else None
            for written in block:
                tags = {"objectives": list(written.objectives), "topics": list(written.topics)}
                spec = to_spec(written)
                added.append(
                    create_question(
                        Question(exam=exam, section=section, material=material, **tags),
                        spec if originals else with_earlier_rubric(spec, html, author=author),
                        author=author,
                        explanation=written.explanation,
                        label=written.label if keep_labels else "",
                    )
                )
    add_empty_sections()
    for copy, original in zip(added, originals, strict=False):
        inherit_lineage(copy, original, author=author)
    renumber(exam)
    return added


def section_values(section: Section | None) -> values.Section | None:
    if section is None:
        return None
    return values.Section(heading=section.heading, instruction=section.instruction, choose=section.choose)


def _blocks(questions: Sequence[values.PaperQuestion]) -> Iterator[tuple[str, bool, list[values.PaperQuestion]]]:
    """Each material's text, whether its questions are the parts of one, and those questions."""
    for html, sharing in groupby(questions, lambda question: question.material):
        mains = main_questions(sharing)
        if html and not all(main.is_compound for main in mains):
            yield html, False, [question for main in mains for question in main.questions]
        else:
            yield from ((html, main.is_compound, main.questions) for main in mains)
