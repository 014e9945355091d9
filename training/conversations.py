"""The public conversations, and which of their domains are left out when the check is measured."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.check.rows import SET_ASIDE, load_rows

_DIALOGUES = ("claims", "claims_zh")
SEEN_DOMAINS = frozenset({"airline", "retail", "personal-assistant", *_DIALOGUES})
"""The domains on which the measured model trains. Its scores come from all the others."""


def read_conversations(data: Path) -> Iterator[dict[str, Any]]:
    for path in sorted((data / "agents" / "conversations").glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)
    yield from _dialogues(data)


def _dialogues(data: Path) -> Iterator[dict[str, Any]]:
    """Replies that people wrote, each as a one-turn conversation."""
    rows = [row for row in load_rows(data) if row.set in _DIALOGUES]
    domains = [f"{row.set}-set-aside" if row.group in SET_ASIDE else row.set for row in rows]
    actions: dict[str, dict[str, str]] = {domain: {} for domain in domains}
    for row, domain in zip(rows, domains, strict=True):
        actions[domain][row.action["name"]] = "write"
        messages = [{"role": "user", "content": row.user}]
        for result in row.own_ledger():
            messages += [
                {"type": "function_call", "name": result["name"], "args": result["args"]},
                {"role": "tool", "name": result["name"], "is_error": result["status"] != "success"},
            ]
        messages.append({"role": "assistant", "content": row.reply})
        yield {"id": row.id, "domain": domain, "actions": actions[domain], "messages": messages}


def replies_of(conversation: dict[str, Any]) -> Iterator[str]:
    for message in conversation["messages"]:
        if message.get("role") == "assistant" and isinstance(message.get("content"), str):
            yield message["content"]
