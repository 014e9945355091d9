"""The commands for scripts."""

import typer


def register(app: typer.Typer) -> None:
    pass
