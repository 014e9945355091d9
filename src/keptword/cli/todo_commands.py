"""The commands for insights and to-dos."""

import typer


def register(app: typer.Typer) -> None:
    pass
