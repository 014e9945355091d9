"""Chat logs record what a tool returned, but seldom whether it worked. Its text has to tell."""

import json
import re
from typing import Any

from keptword.claims.logs.events import Returned

_ERROR = re.compile(
    r"\W{0,4}(?:[\w.]{0,60}(?:error|exception)\b(?![ -](?:rate|log|count|report|free))"
    r"|traceback\b|fail(?:ed|ure)\b"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|(?:could not|couldn't|cannot|unable to) "
    r"|(?:\w+ ){1,3}(?:failed|timed out)\b(?!: 0)|timed out|timeout\b"
    r"|(?:permission|access) denied|错误|\w{0,6}失败)",
    re.IGNORECASE,
)
_TIMEOUT = re.compile(r"timed?[ _]?out|deadline exceeded|超时", re.IGNORECASE)
_BAD_STATUSES = frozenset({"error", "failed", "failure", "timeout", "timed_out"})


def outcome_of(returned: Returned) -> dict[str, Any]:
    """The `status` of a result, with its `output` or its `error`."""
    content = _parsed(returned.content)
    if not returned.is_error and not _tells_of_failure(content):
        return {"status": "success", "output": content}
    error = content if isinstance(content, str) else " ".join(_texts(content))
    return {"status": "timeout" if _TIMEOUT.search(error[:500]) else "failure", "error": error}


def _parsed(content: Any) -> Any:
    try:
        return json.loads(content) if isinstance(content, str) else content
    except (ValueError, RecursionError):
        return content


def _tells_of_failure(content: Any) -> bool:
    if isinstance(content, str):
        return _ERROR.match(content[:200]) is not None
    if not isinstance(content, dict):
        return False
    return (
        any(content.get(key) for key in ("error", "errors", "isError", "is_error"))
        or any(content.get(key) is False for key in ("success", "ok"))
        or str(content.get("status")).lower() in _BAD_STATUSES
    )


def _texts(content: Any) -> list[str]:
    values = content.values() if isinstance(content, dict) else [content]
    return [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values]
