"""Compares the amounts, ids, counts, dates, times and names in a reply with the evidence, in plain code."""

from keptword.claims.figures.comparison import Figures
from keptword.claims.figures.mismatch import Mismatch

__all__ = ["Figures", "Mismatch"]
