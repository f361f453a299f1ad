"""A binary .doc file as .docx. This runs in a process of its own."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import doc2docx
from doc2docx import converter, model
from doc2docx.msdoc import header_textboxes
from office_oxide import Document

from grading_site.files.word import FIELD_MARKS
from grading_site.files.word.binary_pictures import keep_pictures

_LOST_TEXT_BOXES = {"MAIN_TEXTBOX_TABLE_MALFORMED", "GROUPED_MAIN_TEXTBOXES_DEFERRED"}


def to_docx(data: bytes) -> tuple[bytes, bytes]:
    """As doc2docx converts it, and as office-oxide does where that is needed. Either may be empty.

    doc2docx keeps far more, but refuses Word 95's files and slightly damaged ones, and drops every text box if one of
    them is irregular.
    """
    # Some of the library's functions are wrapped, so a new version of it must be tried against the saved .doc files.
    converter.parse_main_story = header_textboxes.parse_main_story = _parse_with_formulas_as_text
    keep_pictures()
    with tempfile.TemporaryDirectory() as folder:
        source, full, rough = (Path(folder, name) for name in ("source.doc", "full.docx", "rough.docx"))
        source.write_bytes(data)
        try:
            problems = {each["code"] for each in doc2docx.convert(source, full).report.to_dict()["diagnostics"]}
        except Exception:
            problems = set()
        if not full.exists() or problems & _LOST_TEXT_BOXES:
            Document.from_bytes(data, "doc").save_as(str(rough))
        return full.read_bytes() if full.exists() else b"", rough.read_bytes() if rough.exists() else b""


def _parse_with_formulas_as_text(story: Sequence[model.StoryCharacter], *arguments: Any, **options: Any) -> Any:
    """doc2docx drops the formatting of a field's code, so x² in an EQ field would be x2. It keeps that of text."""
    characters, is_formula = list(story), []
    for at, character in enumerate(story):
        if character.text == "\x13":
            is_formula.append(re.match(r" *EQ\b", "".join(each.text for each in story[at + 1 : at + 9]), re.IGNORECASE))
        if character.text in ("\x13", "\x14", "\x15") and is_formula and is_formula[-1]:
            characters[at] = replace(character, text=FIELD_MARKS[ord(character.text) - 0x13])
        if character.text == "\x15":
            del is_formula[-1:]
    return model.parse_main_story(characters, *arguments, **options)
