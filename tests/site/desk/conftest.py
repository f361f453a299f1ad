import pytest

from tests.marking import CLASS, Desk, sit


@pytest.fixture
def question(exam):
    return exam.paper().first()


@pytest.fixture
def teacher(cast, client_of):
    return client_of(cast.teacher)


@pytest.fixture
def answers(exam, work):
    handed_in = sit(exam, CLASS[:12])
    work()
    return handed_in


@pytest.fixture
def desk(teacher, question, answers):
    return Desk(teacher, question)
