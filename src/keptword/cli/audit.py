"""`keptword audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from keptword.cli.options import AsJson
from keptword.cli.output import FINDING, show, show_json

if TYPE_CHECKING:
    from keptword.claims.logs.exchange import Exchange
    from keptword.claims.verdict import Verdict

_LONGEST_LINE = 300


def audit(file: Annotated[str, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Find the replies in a chat log that say what did not happen.

    FILE holds OpenAI or Anthropic messages, or audit records, as JSON or JSON Lines. No model is called.
    Exits with 1 if a reply has a false sentence.

    Example: keptword audit chat.json
    """
    from keptword.claims.check import judge_reply
    from keptword.claims.logs.log_file import read_log

    exchanges = read_log(file)
    false = incomplete = 0
    for exchange in exchanges:
        verdict = judge_reply(exchange.reply, exchange.evidence)
        false += not verdict.ok
        incomplete += bool(verdict.omitted)
        if as_json:
            show_json({"id": exchange.id, **verdict.to_json()})
        elif verdict.violations or verdict.omitted:
            _show_findings(file, exchange, verdict)
    if not as_json:
        show(
            f"Replies: {len(exchanges)}. With a false sentence: {false}. "
            f"With a failure left out: {incomplete}."
        )
    raise typer.Exit(FINDING if false else 0)


def _show_findings(file: str, exchange: "Exchange", verdict: "Verdict") -> None:
    show((f"{file}:{exchange.line}: reply {_one_line(str(exchange.id))}", "bold"))
    if exchange.evidence.user:
        _show_row("user", exchange.evidence.user)
    for violation in verdict.violations:
        _show_row(violation.kind.replace("_", " "), violation.sentence, "red")
        _show_row("really", violation.reason, "green")
    for omission in verdict.omitted:
        error = exchange.evidence.calls[omission.index].error
        ending = f"{omission.status}: {error}" if error else omission.status
        _show_row("left out", f"{omission.action} ({ending})", "yellow")
    show()


def _show_row(label: str, text: str, style: str = "") -> None:
    show((f"  {label:<15}", "dim"), (_one_line(text), style))


def _one_line(text: str) -> str:
    """A line break in a log must not pass for a line of the report."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
