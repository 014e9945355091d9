"""Everything that differs from one human language to another, with one folder for each language."""

from keptword.lang.wording import (
    DEFAULT_LANGUAGE,
    Phrasebook,
    detect_language,
    language_code,
    languages,
    phrasebook,
)

__all__ = ["DEFAULT_LANGUAGE", "Phrasebook", "detect_language", "language_code", "languages", "phrasebook"]
