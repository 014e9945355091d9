"""`keptword lint`."""

from typing import TYPE_CHECKING, Annotated

import typer

from keptword.cli.options import AsJson
from keptword.cli.output import FINDING, show, show_json, show_note
from keptword.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from keptword.yaml_file import FileLimits, Finding


def lint(files: Annotated[list[str], typer.Argument(metavar="FILE...")], as_json: AsJson = False) -> None:
    """Find the mistakes in worlds.

    Exits with 1 if there is an error, and with 0 if there are only warnings.

    Example: keptword lint castle.yaml
    """
    from keptword.settings import load_settings
    from keptword.world.files import find_world

    limits = load_settings().limits.files
    paths = [find_world(name) for name in files]
    findings = [finding for path in paths for finding in _findings(path, limits)]
    errors = sum(finding.severity == "error" for finding in findings)
    if as_json:
        show_json(findings)
    else:
        for finding in findings:
            show((str(finding), "red" if finding.severity == "error" else "yellow"))
        show_note(f"Errors: {errors}. Warnings: {len(findings) - errors}." if findings else "No problems.")
    raise typer.Exit(FINDING if errors else 0)


def _findings(path: "Path", limits: "FileLimits") -> "list[Finding]":
    from keptword.world.files import lint_world
    from keptword.yaml_file import Finding, load_yaml

    try:
        return lint_world(load_yaml(path, limits), str(path))
    except InputError as error:
        return [Finding.of(error, str(path))]
