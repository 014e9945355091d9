"""How the check's benchmarks print a rate."""

from collections.abc import Iterable


def share(flags: Iterable[object]) -> str:
    found = [bool(flag) for flag in flags]
    return f"{sum(found) / len(found):.1%} ({sum(found)}/{len(found)})" if found else "no rows"
