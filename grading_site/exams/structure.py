"""A stored paper's structure: its sections, and in each the materials with their questions."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from grading_site.exams.models import Exam, Material, Question, Section
from grading_site.outline import main_questions, total_points


@dataclass(eq=False)
class Block:
    """A material with the questions under it, or one question that has no material."""

    material: Material | None
    questions: list[Question]

    @property
    def label(self) -> str:
        """The main question's number if the block holds the parts of one, or else empty."""
        mains = main_questions(self.questions)
        return mains[0].label if len(mains) == 1 and mains[0].is_compound else ""

    @property
    def max_score(self) -> Decimal:
        return sum((question.max_score for question in self.questions), Decimal(0))


@dataclass(eq=False)
class SectionContents:
    """`section` is None for the questions that come before the first heading."""

    section: Section | None
    blocks: list[Block]

    @property
    def questions(self) -> list[Question]:
        return [question for block in self.blocks for question in block.questions]

    @property
    def total(self) -> Decimal:
        return total_points(self.questions)

    @property
    def offered(self) -> int:
        """How many main questions there are to choose from."""
        return len(main_questions(self.questions))

    @property
    def offers_choice(self) -> bool:
        return bool(self.section and self.section.choose and self.section.choose < self.offered)


def structure_of(
    questions: Iterable[Question], sections: Iterable[Section | None] = (), materials: Iterable[Material] = ()
) -> list[SectionContents]:
    """These questions under their sections and materials. Any `sections` and `materials` given appear even if empty."""
    contents = {section: SectionContents(section, []) for section in sections}
    blocks: dict[Material | Question, Block] = {}

    def block_of(holder: Material | Question, material: Material | None) -> Block:
        if holder not in blocks:
            blocks[holder] = Block(material, [])
            contents.setdefault(holder.section, SectionContents(holder.section, [])).blocks.append(blocks[holder])
        return blocks[holder]

    for question in questions:
        block_of(question.material or question, question.material).questions.append(question)
    for material in materials:
        block_of(material, material)
    return list(contents.values())


def full_structure(exam: Exam, questions: Iterable[Question]) -> list[SectionContents]:
    """The teacher's view, which also has the sections and materials that have no question yet."""
    materials = exam.materials.filter(removed_at=None).select_related("section")
    return structure_of(questions, (None, *exam.sections.all()), materials)
