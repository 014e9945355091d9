"""What a session says on its own account, one file for each language."""

from pathlib import Path

from keptword.claims.languages import Phrasebook, phrasebook


def phrases(language: str) -> Phrasebook:
    return phrasebook(language, Path(__file__).parent)
