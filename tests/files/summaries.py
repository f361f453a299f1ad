"""A paper as short lines, to compare at a glance."""

from grading_site.outline import split_label
from grading_site.richtext import to_text


def summary(paper):
    """`type points | stem | options => key | explanation` for each question, then each warning.

    A material comes in brackets before its first question, and a sub-question has its label.
    """
    lines, material = [], ""
    for question in paper.questions:
        if question.material not in ("", material):
            lines.append(f"[{to_text(question.material)}]".replace("\n", "⏎"))
        material, label = question.material, f"{question.label} " if split_label(question.label)[1] else ""
        asked = [
            f"{label}{question.type.value} {question.max_score or '-'}",
            question.prompt,
            " / ".join(question.options),
        ]
        answered = [question.reference, question.explanation]
        line = f"{' | '.join(filter(None, asked))} => {' | '.join(answered)}"
        lines.append(line.replace("\n", "⏎").rstrip(" |"))
    return lines + [f"! {notice.question or '-'} {notice.message}".replace("\n", "⏎") for notice in paper.warnings]
