"""Keeps the local model's replies on disk, so that a prompt which was answered once costs nothing again."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from keptword.models.local.engine import LocalModel


def record_replies(folder: Path) -> None:
    """From now on, a request that the same weights have answered is replayed. They run at temperature 0."""
    generate = LocalModel.complete
    folder.mkdir(parents=True, exist_ok=True)

    async def complete(self, request, reply, on_text):
        key = json.dumps([self._weights.repo or self._weights.path.name, asdict(request)])
        file = folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if file.exists():
            for name, value in json.loads(file.read_text()).items():
                setattr(reply, name, value)
        else:
            await generate(self, request, reply, None)
            file.write_text(json.dumps(asdict(reply)))
        if on_text:
            on_text(reply.text)

    LocalModel.complete = complete
