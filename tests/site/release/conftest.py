import pytest

from tests.cast import hand_in
from tests.releasing import RIGHT, WEAK


@pytest.fixture
def sat(exam, work):
    """The graded attempts of the cast's student, who did poorly, and of the classmate, who did well."""
    attempts = hand_in(exam, "00123", *WEAK), hand_in(exam, "00124", *RIGHT)
    work()
    return attempts


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


@pytest.fixture
def student(cast, client_of):
    return client_of(cast.student)
