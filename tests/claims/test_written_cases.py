"""The model-labelled replies that showed faults, each with its right verdict."""

import pytest

from benchmarks.check.written_cases import Case, load_cases


@pytest.mark.parametrize("case", list(load_cases("studied")), ids=lambda case: case.reply[:60])
def test_a_written_reply_gets_its_verdict(case: Case) -> None:
    assert case.expected in case.found()
