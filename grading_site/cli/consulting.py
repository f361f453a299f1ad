"""`--llm`: the language model judges the open answers of a file, after the local grader."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool

import click
import msgspec
from django.utils.translation import gettext as _
from tqdm import tqdm

from grading_site.cli.cache import DiskCache, cache_folder
from grading_site.grading.batches import AnsweredQuestion
from grading_site.llm.wording import FAILURES
from termsim_engine.chat import FAILURES_IN_AN_OUTAGE, OUTAGES, ChatError, Endpoint, Failure, complete
from termsim_engine.llm.evidence import with_ruling
from termsim_engine.llm.judging import Ruling, expected_tokens, judging_prompt, read_ruling
from termsim_engine.llm.masking import Masker
from termsim_engine.scoring.evidence import Assessment
from termsim_engine.scoring.rubric import Question, is_judged

LLM_OPTION = click.option("--llm", is_flag=True, help="Also send open answers to the model at CAIFEN_LLM_URL.")

Asked = tuple[Question, str]


def required_endpoint() -> Endpoint:
    try:
        if endpoint := Endpoint.from_environment():
            return endpoint
        faulty = "url"
    except ValueError as error:
        faulty = str(error)
    message = _("--llm needs %(variable)s, which is missing or not valid.")
    raise click.ClickException(message % {"variable": f"CAIFEN_LLM_{faulty.upper()}"})


class Consultation:
    """Asks about every answer when it is made, if there is an endpoint. Rulings are kept on disk, and paid for once."""

    def __init__(self, endpoint: Endpoint | None, questions: Sequence[AnsweredQuestion]) -> None:
        self._keys: dict[tuple[int, str], str] = {}
        self._results: dict[str, Ruling | Failure] = {}
        if not endpoint:
            return
        self._endpoint, self._cache = endpoint, DiskCache(cache_folder() / "rulings.sqlite3")
        self._failures_in_a_row: list[Failure] = []
        identities = {each for asked in questions for one in asked.responses for each in (one.student, one.name)}
        wanted: dict[str, Asked] = {}
        for asked in (each for each in questions if is_judged(each.question)):
            mask = Masker(asked.question, identities)
            for text in filter(str.strip, asked.texts):
                sent = [endpoint.url, endpoint.model, judging_prompt(asked.question, masked := mask(text))]
                self._keys[asked.number, text] = key = hashlib.sha256(msgspec.json.encode(sent)).hexdigest()
                wanted[key] = asked.question, masked
        stored = self._cache.get_many(wanted)
        self._results |= {key: msgspec.msgpack.decode(value, type=Ruling) for key, value in stored.items()}
        if new := {key: asked for key, asked in wanted.items() if key not in stored}:
            self._ask_all(new)
        results = (self._result(each.number, text) for each in questions for text in each.texts)
        for failure, count in Counter(each for each in results if isinstance(each, Failure)).items():
            click.echo(
                _("Answers that keep the local grade: %(count)d. %(why)s") % {"count": count, "why": FAILURES[failure]},
                err=True,
            )

    def outcome(self, number: int, text: str) -> str | None:
        """`judged`, or why the model did not judge this answer, or None if it was not for the model."""
        result = self._result(number, text)
        return "judged" if isinstance(result, Ruling) else result

    def revise(self, asked: AnsweredQuestion, assessments: Sequence[Assessment]) -> list[Assessment]:
        results = (self._result(asked.number, text) for text in asked.texts)
        return [
            with_ruling(asked.question, local, result) if isinstance(result, Ruling) else local
            for local, result in zip(assessments, results, strict=True)
        ]

    def _result(self, number: int, text: str) -> Ruling | Failure | None:
        return self._results.get(self._keys.get((number, text), ""))

    def _ask_all(self, new: dict[str, Asked]) -> None:
        tokens = sum(sum(expected_tokens(question, 1, len(text))) for question, text in new.values())
        message = _("Sending answers to %(model)s at %(host)s. Requests: %(count)d, about %(tokens)d tokens in all.")
        where = {"model": self._endpoint.model, "host": self._endpoint.host}
        click.echo(message % {**where, "count": len(new), "tokens": round(tokens, -2)}, err=True)
        # Its threads are daemons, so Ctrl-C does not wait for a reply.
        with ThreadPool(self._endpoint.parallel) as pool:
            results = tqdm(pool.imap(self._ask, new.items()), total=len(new), unit="", leave=False, disable=None)
            self._results |= zip(new, results, strict=True)

    def _ask(self, item: tuple[str, Asked]) -> Ruling | Failure:
        key, (question, text) = item
        if len(failures := self._failures_in_a_row) >= FAILURES_IN_AN_OUTAGE:
            return failures[-1]
        try:
            ruling = read_ruling(question, text, complete(self._endpoint, judging_prompt(question, text)))
        except ChatError as error:
            self._failures_in_a_row = [*self._failures_in_a_row, error.failure] if error.failure in OUTAGES else []
            return error.failure
        self._failures_in_a_row = []
        self._cache.set_many({key: msgspec.msgpack.encode(ruling)})
        return ruling
