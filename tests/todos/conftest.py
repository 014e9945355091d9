import pytest

from tests.todos.life import Life


@pytest.fixture
def life():
    return Life()


@pytest.fixture
def todos(life):
    return life.todos
