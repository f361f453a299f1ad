"""A paper as short lines, to compare at a glance."""


def summary(paper):
    """`type points | stem | options => key | explanation` for each question, then each warning."""
    lines = []
    for question in paper.questions:
        asked = [f"{question.type.value} {question.max_score or '-'}", question.prompt, " / ".join(question.options)]
        answered = [question.reference, question.explanation]
        line = f"{' | '.join(filter(None, asked))} => {' | '.join(answered)}"
        lines.append(line.replace("\n", "⏎").rstrip(" |"))
    return lines + [f"! {notice.question or '-'} {notice.message}".replace("\n", "⏎") for notice in paper.warnings]
