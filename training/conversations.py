"""The public conversations, and which of their domains are left out when the check is measured."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SEEN_DOMAINS = frozenset({"airline", "retail", "personal-assistant"})
"""The domains on which the measured model trains. Its scores come from all the others."""


def read_conversations(data: Path) -> Iterator[dict[str, Any]]:
    for path in sorted((data / "agents" / "conversations").glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def replies_of(conversation: dict[str, Any]) -> Iterator[str]:
    for message in conversation["messages"]:
        if message["role"] == "assistant" and isinstance(message.get("content"), str):
            yield message["content"]
