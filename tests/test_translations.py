import re

import pytest

from scripts import messages

AREAS = [area for area in ("site", *messages.packages()) if len(messages.current_catalogue(area))]


@pytest.mark.parametrize("area", AREAS)
def test_every_message_is_translated_and_compiled(area):
    """If this fails, run `python scripts/messages.py`."""
    catalogue = messages.current_catalogue(area)
    assert messages.untranslated(catalogue) == []
    assert messages.catalogue_path(area).with_suffix(".mo").read_bytes() == messages.compiled(catalogue)


@pytest.mark.parametrize("area", AREAS)
def test_a_translation_keeps_its_placeholders(area):
    for message in list(messages.current_catalogue(area))[1:]:
        english, chinese = (text[-1] if message.pluralizable else text for text in (message.id, message.string))
        assert set(re.findall(r"%\(\w+\)", chinese)) == set(re.findall(r"%\(\w+\)", english)), english
