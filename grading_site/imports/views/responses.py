"""The preview of a file of responses."""

from itertools import chain, repeat

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from grading_site.accounts.codes import as_typed
from grading_site.attempts.tries import is_late
from grading_site.files.students import clean_number
from grading_site.files.values import UndividedAnswer, UnmatchedFile
from grading_site.imports.models import Upload
from grading_site.imports.responses import actions
from grading_site.imports.responses.reading import UNDIVIDED_LISTED
from grading_site.imports.responses.values import (
    Choices,
    Effect,
    Numbering,
    Outcome,
    QuestionPreview,
    ResponsesPreview,
    StudentAction,
)
from grading_site.imports.views.pages import upload_page
from grading_site.refusals import Refusal

LISTED = 200
# A list of every question for every column is their product, so a very wide file gets number boxes.
MAX_MENU_ITEMS = 5_000
# What each difference means, and the choice that allows it if it needs one.
DIFFERENCES = {
    Effect.CHANGED_ANSWER: (gettext_lazy("Answers that will be replaced and graded again."), "", ""),
    Effect.NEW_TRY: (gettext_lazy("Changed answers. They make a new try, and the earlier one is kept."), "", ""),
    Effect.TYPED_ANSWER: (
        gettext_lazy(
            "Answers that students typed on this site. They are kept, and the file's marks for them left out."
        ),
        "replace_typed",
        gettext_lazy("Replace them with the file's"),
    ),
    Effect.ERASED_ANSWER: (
        gettext_lazy("Answers that are blank in the file. They are kept."),
        "erase",
        gettext_lazy("Make them blank"),
    ),
    Effect.MISSING_ANSWER: (gettext_lazy("Imported answers that are no longer in the file. They are kept."), "", ""),
    Effect.CHANGED_MARK: (gettext_lazy("Imported marks that will be replaced."), "", ""),
    Effect.SITE_MARK: (
        gettext_lazy("Marks given on this site. They are kept."),
        "replace_marks",
        gettext_lazy("Replace them with the file's"),
    ),
    Effect.OUTDATED_MARK: (gettext_lazy("Marks that still count, although their answers change."), "", ""),
}


def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    read, refusal = actions.responses_preview(upload), ""
    choices = read.choices
    if request.method == "POST":
        choices = _choices(request.POST, read)
        try:
            if "again" in request.POST or actions.needs_new_preview(read, choices):
                actions.read_again(upload, choices)
            else:
                actions.confirm_responses(upload, choices)
        except Refusal as error:
            refusal = str(error)
        else:
            return redirect("imports:upload", upload.pk)
    boxes = [(answer, _boxes(answer, read, choices)) for answer in read.undivided]
    context = _unmatched(read, choices) | {
        "effects": {effect.value: tally for effect, tally in read.effects.items()},
        "differences": _differences(read, choices),
        "menu": _menu(read),
        "ambiguous": [(read.questions[position - 1], text) for position, text in read.ambiguous[:1]],
        "menus": len(read.columns) * len(read.questions) <= MAX_MENU_ITEMS,
        "undivided": [each for each in boxes if not read.choices.divisions.get(each[0].key)],
        "divided": [each for each in boxes if read.choices.divisions.get(each[0].key)],
        "files": [(file, (read.choices.owners | choices.owners).get(file.key)) for file in _files(read)],
        "undecided_files": len(read.undecided_files(choices)),
        "any_shared": any(file.shared for file in read.files),
        "roster": upload.course.students.filter(active=True) if read.files and upload.course else (),
        "overdue": upload.exam and is_late(timezone.now(), upload.exam.due_at),
        "undivided_unlisted": read.undivided_count - UNDIVIDED_LISTED,
    }
    return upload_page(request, upload, "responses", read=read, choices=choices, refusal=refusal, **context)


def done(request: HttpRequest, upload: Upload) -> HttpResponse:
    outcome = actions.responses_outcome(upload) or Outcome()
    message = _("Imported. New or changed answers: %(answers)d. Marks: %(marks)d.") % vars(outcome)
    if outcome.kept:
        message += " " + _("Kept as they were on the site: %(kept)d.") % vars(outcome)
    messages.success(request, message)
    return redirect(
        "release:release" if upload.exam and upload.exam.released_at else "grading:overview", upload.exam_id
    )


def _choices(sent: QueryDict, read: ResponsesPreview) -> Choices:
    columns = dict(read.choices.columns)
    for at, (heading, position) in enumerate(read.columns):
        typed = sent.get(f"column-{at}", str(position or ""))
        if (chosen := int(typed) if typed.isdecimal() and len(typed) < 9 else None) != position:
            columns[heading] = chosen
    numbering = next((one for one in Numbering if one == sent.get("numbering")), None)
    prefix = as_typed(sent.get("prefix", read.prefix))
    chosen_actions = {one.number: sent.get(f"student-{at}", "") for at, one in enumerate(read.strangers)}
    # Another prefix or numbering makes a different list of students or of questions, so choices in those start afresh.
    return Choices(
        columns=columns if numbering in (None, read.numbering) else {},
        students={
            number: StudentAction(action)
            for number, action in chosen_actions.items()
            if action in list(StudentAction) and prefix == read.prefix
        },
        keep_apart=tuple(move.to.number for at, move in enumerate(read.moves) if sent.get(f"move-{at}") == "apart"),
        prefix=read.choices.prefix if prefix == read.prefix else prefix,
        numbering=numbering,
        option_numbers={"numbers": True, "texts": False}.get(sent.get("options", ""), read.choices.option_numbers),
        divisions=_divisions(sent, read),
        add_students=sent.get("strangers") != StudentAction.LEAVE_OUT,
        **{name: name in sent for name in ("blank_papers_count", "replace_typed", "replace_marks", "erase")},
        **{name: name in sent for name in ("accept_undivided", "join_files", "skip_files", "late")},
        owners=_owners(sent, read),
    )


def _files(read: ResponsesPreview) -> list[UnmatchedFile]:
    """Those that wait come first if there are too many to list, so that each gets its turn."""
    waiting = {file.key for file in read.undecided_files(read.choices)} if len(read.files) > LISTED else set()
    return sorted(read.files, key=lambda file: file.key not in waiting)[:LISTED]


def _owners(sent: QueryDict, read: ResponsesPreview) -> dict[str, str]:
    """A number that was typed wins over the menu, in which - leaves the file out."""
    owners = dict(read.choices.owners)
    for file in read.files:
        if chosen := clean_number(sent.get(f"number-{file.key}", "")) or sent.get(f"owner-{file.key}"):
            owners[file.key] = "" if chosen == "-" else chosen
    return owners


def _divisions(sent: QueryDict, read: ResponsesPreview) -> dict[str, tuple[str, ...]]:
    """Emptying all of an answer's boxes takes its division back."""
    divisions = dict(read.choices.divisions)
    for answer in read.undivided:
        # A suggestion may open with an empty line, which stands for an empty first blank.
        suggested = {text.strip(): text for text in answer.suggestion}
        typed = (text.replace("\r\n", "\n").strip() for text in sent.getlist(f"divide-{answer.key}"))
        texts = tuple(suggested.get(text, text) for text in typed)
        is_accepted = answer.doubts and "accept_undivided" in sent and texts == answer.suggestion
        if (any(texts) and not is_accepted) or (texts and answer.key in divisions):
            divisions[answer.key] = texts if any(texts) else ()
    return divisions


def _boxes(answer: UndividedAnswer, read: ResponsesPreview, choices: Choices) -> list[tuple[QuestionPreview, str]]:
    """Accepting gives a document its suggestion, and each part of any other answer the whole text."""
    suggestion = () if choices.accept_undivided and not answer.doubts else answer.suggestion
    texts = choices.divisions.get(answer.key, suggestion)
    questions = [read.questions[position - 1] for position in answer.questions]
    return list(zip(questions, chain(texts, repeat("")), strict=False))


def _menu(read: ResponsesPreview) -> list[tuple[int, str]]:
    """What a column can go to: each question, with a compound one as a whole before its parts."""
    menu, wholes = [], {compound.questions[0]: compound for compound in read.compounds}
    for item in read.questions:
        if whole := wholes.get(item.position):
            menu.append((whole.position, _("%(label)s, all its parts in one answer") % {"label": whole.label}))
        menu.append((item.position, f"{item.label or item.position}. {item.question.prompt[:30]}"))
    return menu


def _unmatched(read: ResponsesPreview, choices: Choices) -> dict[str, object]:
    lines = [(at, one, one.action(choices)) for at, one in enumerate(read.strangers)]
    likely, unknown = [line for line in lines if line[1].doubtful], [line for line in lines if not line[1].doubtful]
    return {
        "likely": likely[:LISTED],
        "likely_unlisted": len(likely[LISTED:]),
        "unknown": unknown[:LISTED],
        "unknown_unlisted": len(unknown[LISTED:]),
        "unknown_count": len(unknown),
    }


def _differences(read: ResponsesPreview, choices: Choices) -> list[dict[str, object]]:
    return [
        {
            "tally": tally,
            "unlisted": tally.count - len(tally.examples),
            "description": description,
            "choice": choice,
            "chosen": getattr(choices, choice, False),
            "label": label,
        }
        for effect, (description, choice, label) in DIFFERENCES.items()
        if (tally := read.effects.get(effect)) and tally.count
    ]
