import pytest

from tests.scanning import Scanner


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


@pytest.fixture
def scanner(teacher, exam, work):
    return Scanner(teacher, exam, work)
