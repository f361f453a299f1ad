import re
from collections import defaultdict
from functools import cache

import pytest

from scripts import messages

catalogue_of = cache(messages.current_catalogue)
AREAS = [area for area in ("site", *messages.packages()) if len(catalogue_of(area))]


@pytest.mark.parametrize("area", AREAS)
def test_every_message_is_translated_and_compiled(area):
    """If this fails, run `python scripts/messages.py`."""
    catalogue = catalogue_of(area)
    assert messages.untranslated(catalogue) == []
    assert messages.catalogue_path(area).with_suffix(".mo").read_bytes() == messages.compiled(catalogue)


@pytest.mark.parametrize("area", AREAS)
def test_a_translation_keeps_its_placeholders(area):
    for message in list(catalogue_of(area))[1:]:
        english, chinese = (text[-1] if message.pluralizable else text for text in (message.id, message.string))
        assert set(re.findall(r"%\(\w+\)", chinese)) == set(re.findall(r"%\(\w+\)", english)), english


def test_a_message_has_one_translation():
    """Django merges the catalogues, so a word with two meanings needs a context."""
    translations = defaultdict(set)
    for area in AREAS:
        for message in list(catalogue_of(area))[1:]:
            translations[message.context, message.id].add(message.string)
    assert {message: found for message, found in translations.items() if len(found) > 1} == {}
