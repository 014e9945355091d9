"""The `[todos]` table of keptword.toml."""

from keptword.models.profiles import Table


class TodoSettings(Table):
    pass
