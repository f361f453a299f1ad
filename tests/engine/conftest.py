import pytest

from termsim_engine.similarity.language import Language


@pytest.fixture(scope="session")
def language(resources):
    return Language(resources)


@pytest.fixture(scope="session")
def hownet(language):
    if language.hownet is None:
        pytest.skip("needs HowNet: set CAIFEN_HOWNET")
    return language.hownet
