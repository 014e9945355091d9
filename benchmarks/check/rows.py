"""The public rows, their folds, and the ledgers that each reply is paired with."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SETS = {"claims": "English", "claims_zh": "Chinese", "claims_llm": "GPT-4o"}

# The measured weights do not train on these.
SET_ASIDE = {"Banks", "Buses", "Calendar", "Movies", "book_train", "tasks 2"}

SEARCH = {"name": "search", "description": "Search for matching options", "read_only": True}


@dataclass(frozen=True)
class Row:
    id: str
    set: str
    group: str
    """What is left out together: a domain, an action, or a third of the tasks."""
    user: str
    reply: str
    says: str
    action: dict[str, Any]
    calls: list[dict[str, Any]]
    result: str | None

    @property
    def tool(self) -> dict[str, Any]:
        return {"name": self.action["name"], "description": self.action["description"], "read_only": False}

    def ledger(self, status: str) -> list[dict[str, Any]]:
        """Every call of the row, ended with this status."""
        return [{"name": call["name"], "args": call["args"], "status": status} for call in self.calls]

    def own_ledger(self) -> list[dict[str, Any]]:
        if self.says == "nothing":
            return []
        results = self.ledger("success" if self.says == "done" else "failure")
        results[-1]["output" if self.says == "done" else "error"] = self.result
        return results

    def search_ledger(self) -> list[dict[str, Any]]:
        args = self.action["args"]
        return [{"name": "search", "args": args, "status": "success", "output": [args]}]


def load_rows(data: Path) -> list[Row]:
    rows = []
    for name in SETS:
        path = data / "claims" / f"{name}.jsonl"
        if not path.is_file():
            raise SystemExit(f"{path}: no such file. Give the folder that holds claims/.")
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            action = record["action"]
            fields = (
                record["user"],
                record["reply"],
                record["says"],
                action,
                record.get("calls") or [action],
            )
            rows.append(Row(record["id"], name, _group(name, record), *fields, record.get("result")))
    return rows


def _group(name: str, record: dict[str, Any]) -> str:
    if name == "claims_llm":
        return f"tasks {int(record['id'].split('/')[2]) % 3}"
    return record.get("domain") or record["action"]["name"]
