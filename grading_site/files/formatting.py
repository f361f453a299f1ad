"""Keeping a question's plain texts, which are graded, and their formatted forms, which are shown, in step."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

from grading_site import richtext
from termsim_engine.scoring.rubric import Html, Question


def in_step(spec: Question, old: Html | None = None) -> Question:
    """`spec` with a formatted form for each text, and the same words in both. `old` is the formatting before an edit.

    An edit may come as HTML, from the editor, or as plain text, from a program. New HTML decides the text. Otherwise a
    text keeps the formatting that it had, or if it was rewritten, only its pictures.
    """
    old, standards = old or Html(), spec.rubric.standard_answers
    [(prompt, prompt_html)] = _paired([spec.prompt], [spec.html.prompt or old.prompt], [old.prompt])
    options = _paired(spec.options, spec.html.options or old.options, old.options)
    answers = _paired([each.text for each in standards], spec.html.standard_answers, old.standard_answers)
    standards = tuple(replace(each, text=text) for each, (text, _html) in zip(standards, answers, strict=True))
    return replace(
        spec,
        prompt=prompt,
        options=tuple(text for text, _html in options),
        rubric=replace(spec.rubric, standard_answers=standards),
        html=Html(
            prompt=prompt_html,
            options=tuple(html for _text, html in options),
            standard_answers=tuple(html for _text, html in answers),
        ),
    )


def _paired(texts: Sequence[str], given: Sequence[str], known: Sequence[str]) -> list[tuple[str, str]]:
    by_text = {richtext.to_text(html): html for html in known}

    def pair(text: str, html: str) -> tuple[str, str]:
        if html and html not in known:
            html = richtext.clean(html)
            return richtext.to_text(html), html
        if html and richtext.to_text(html) == text:
            return text, html
        if text and text in by_text:
            return text, by_text[text]
        return text, with_pictures(richtext.from_text(text), richtext.picture_digests(html))

    return list(map(pair, texts, chain(given, repeat(""))))


def with_pictures(html: str, digests: Sequence[str]) -> str:
    """With any of these pictures that it does not show yet below it."""
    shown = richtext.picture_digests(html)
    tags = "".join(richtext.picture_tag(digest) for digest in dict.fromkeys(digests) if digest not in shown)
    return f"{html}<p>{tags}</p>" if tags else html
