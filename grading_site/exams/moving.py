"""Actions that move a question, a material or a section. Answers belong to the question, so they move with it."""

from typing import TypeVar

from grading_site.exams.models import Material, Question, Section
from grading_site.exams.numbering import live, rearranging
from grading_site.exams.structure import Block, SectionContents

T = TypeVar("T")


def move_question(question: Question, *, to: int) -> None:
    """`to` is a position from 1. A question stays under its material, and one that has none goes past them whole."""
    with rearranging(question.exam) as structure:
        paper = live([each for contents in structure for each in contents.questions])
        if question not in paper or question == (target := paper[min(max(to, 1), len(paper)) - 1]):
            return
        down = paper.index(target) > paper.index(question)
        (source, block), (destination, other) = _find(structure, question), _find(structure, target)
        if block.material is None:
            _move(block, source.blocks, destination.blocks, beside=other, after=down)
        elif (target := target if other is block else block.questions[-1 if down else 0]) != question:
            _move(question, block.questions, block.questions, beside=target, after=down)
    question.refresh_from_db()


def step_question(question: Question, *, down: bool) -> None:
    """One place up or down: within its material if it has one, or else past the next block or heading."""
    with rearranging(question.exam) as structure:
        contents, block = _find(structure, question)
        if block.material is None:
            _step_block(structure, contents, block, down=down)
        elif other := _neighbour(question, live(block.questions), down=down):
            _move(question, block.questions, block.questions, beside=other, after=down)
    question.refresh_from_db()


def step_material(material: Material, *, down: bool) -> None:
    with rearranging(material.exam) as structure:
        _step_block(structure, *_find(structure, material), down=down)


def step_section(section: Section, *, down: bool) -> None:
    """With its questions."""
    with rearranging(section.exam) as structure:
        for contents in [each for each in structure if each.section == section]:
            if other := _neighbour(contents, structure[1:], down=down):
                _move(contents, structure, structure, beside=other, after=down)


def _step_block(structure: list[SectionContents], contents: SectionContents, block: Block, *, down: bool) -> None:
    shown = [each for each in contents.blocks if each is block or live(each.questions)]
    if other := _neighbour(block, shown, down=down):
        _move(block, contents.blocks, contents.blocks, beside=other, after=down)
    elif across := _neighbour(contents, structure, down=down):
        contents.blocks.remove(block)
        across.blocks.insert(0 if down else len(across.blocks), block)


def _find(structure: list[SectionContents], wanted: Question | Material) -> tuple[SectionContents, Block]:
    return next(
        (contents, block)
        for contents in structure
        for block in contents.blocks
        if wanted in (block.material, *block.questions)
    )


def _neighbour(item: T, items: list[T], *, down: bool) -> T | None:
    return dict(enumerate(items)).get(items.index(item) + (1 if down else -1)) if item in items else None


def _move(item: T, source: list[T], destination: list[T], *, beside: T, after: bool) -> None:
    moved = source.pop(source.index(item))
    destination.insert(destination.index(beside) + after, moved)
