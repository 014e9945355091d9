"""The written cases are scored, not pinned one by one: each retraining moves a few of them."""

from benchmarks.check.written_cases import TRUE, load_cases

CAUGHT, BLOCKED = 0.87, 0.05


def test_the_written_cases_keep_their_rates():
    judged = [(case.expected == TRUE, TRUE not in case.found()) for case in load_cases()]
    true, false = ([flagged for is_true, flagged in judged if is_true is kind] for kind in (True, False))
    assert sum(false) / len(false) >= CAUGHT
    assert sum(true) / len(true) <= BLOCKED
