"""What is said of patterns and insights, in each language."""

from pathlib import Path

from keptword.claims.languages import Phrasebook, phrasebook


def phrases(language: str) -> Phrasebook:
    return phrasebook(language, Path(__file__).with_name("languages"))
