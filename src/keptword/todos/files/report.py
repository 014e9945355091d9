"""What came of an import."""

from keptword.memory.vocabulary import Record


class TodoImport(Record):
    """The three counts add up to the number of records in the file."""

    added: int
    updated: int
    skipped: int
    """Those that changed nothing, and those in `errors`."""
    errors: tuple[str, ...]
    """Each record that could not be used, with its place."""
    notes: tuple[str, ...]
    """What the person may not expect, in their language."""
