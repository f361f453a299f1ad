"""Recognising an imported paper that a corrected file gives under another student number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from grading_site.accounts.names import name_key
from grading_site.attempts.models import Answer
from grading_site.chunking import chunks
from grading_site.imports.responses.values import Batch, ImportedPaper, Move, Person

# Beyond this, papers with one name, or with none, are another class and not a few slips.
MAX_CANDIDATES = 50

Texts = set[tuple[int, str]]


def find_moves(
    missing: Sequence[ImportedPaper], new: Mapping[str, str], batches: Iterable[Batch], *, students: int
) -> list[Move]:
    """`missing` papers are not in the file. `new` names those of its `students` who have no paper yet, by number."""
    by_name = defaultdict(list)
    for paper in missing:
        by_name[name_key(paper.name)].append(paper)
    pairs = []
    for number, name in new.items():
        candidates = [*by_name[name_key(name)], *by_name[""]] if name else missing
        if len(candidates) <= MAX_CANDIDATES:
            pairs += [Move(paper=paper, to=Person(number=number, name=name)) for paper in candidates]
    on_site = _on_site({move.paper.attempt_id for move in pairs})
    in_file: dict[str, Texts] = defaultdict(set)
    for batch in batches if pairs else ():
        for given in batch.answers:
            if given.text and given.student in new:
                in_file[given.student].add((batch.question_id, given.text))

    is_new_version = 2 * len(new) <= students
    moves = [
        move
        for move in pairs
        if _is_same_paper(move, on_site[move.paper.attempt_id], in_file[move.to.number], is_new_version)
    ]
    claims = Counter(side for move in moves for side in (move.paper, move.to))
    moves = [move for move in moves if claims[move.paper] == claims[move.to] == 1]
    # In a file of new students, one who is like an earlier one is a coincidence.
    return moves if 2 * (len(new) - len(moves)) <= students else []


def _is_same_paper(move: Move, old: Texts, new: Texts, is_new_version: bool) -> bool:
    """Any two of these will do: the same name, the very same answers, and a file that was mostly imported before."""
    signs = bool(move.paper.name and move.to.name), old == new, is_new_version
    return bool(old) and 2 * len(old & new) >= len(old) and sum(signs) >= 2


def _on_site(attempt_ids: set[int]) -> dict[int, Texts]:
    texts: dict[int, Texts] = defaultdict(set)
    for chunk in chunks(attempt_ids):
        answers = Answer.objects.filter(attempt__in=chunk, question__removed_at=None).exclude(text="")
        for attempt_id, question_id, text in answers.values_list("attempt", "question", "text"):
            texts[attempt_id].add((question_id, text))
    return texts
