import pytest

from tests.crashes.office import Office


@pytest.fixture
def office(database, store, tmp_path):
    return Office(store, tmp_path)
