import importlib

import pytest

from tests.surface import pin
from tests.surface.library import entries

MODULES = sorted({entry.module for entry in entries() if entry.module} - {"keptword.errors"})


def test_the_public_surface_is_the_pinned_one():
    pinned, present = set(pin.pinned()), set(pin.present())
    changes = sorted([(fact, "-") for fact in pinned - present] + [(fact, "+") for fact in present - pinned])
    assert not changes, "\n".join(
        [
            *(f"{sign} {fact}" for fact, sign in changes),
            "A line with - was released, and what relies on it must keep working.",
            "If it does, run: python -m tests.surface.pin",
        ]
    )


def test_the_reference_names_no_member_that_the_code_lacks():
    assert [fact for fact in pin.pinned() if fact.endswith("not in the code")] == []


@pytest.mark.parametrize("module", MODULES)
def test_a_module_exports_what_the_reference_names_and_no_more(module):
    named = [entry.name for entry in entries() if entry.module == module]
    assert sorted(importlib.import_module(module).__all__) == sorted(named)
