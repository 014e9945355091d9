"""llama.cpp in this process, behind the provider interface."""

import asyncio
import os
import re
import secrets
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from keptword.errors import ModelError
from keptword.models.chat_format import absorb
from keptword.models.local.weights import Weights
from keptword.models.provider import OnText, Reply, Request
from keptword.models.strict import without_patterns
from keptword.threads import in_thread

CONTEXT_TOKENS = 4096
_PREFIX_CACHE_MB = 1536  # holds the prompts of Plan and Narrate while the other one runs
_BATCH_TOKENS = 256  # a call can be stopped only between batches
_SENTENCE = re.compile(r"[^.!?。！？\n]{8,}+(?:[!?。！？]|(?<!\d)\.)")

# A model takes gigabytes, so assistants in one process share it.
_servers: dict[Path, Any] = {}
_loading = threading.Lock()


class LocalModel:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    async def prepare(self) -> None:
        if self._weights.path not in _servers:
            await asyncio.wrap_future(in_thread(lambda: _load(self._weights)))

    async def close(self) -> None:
        """The model stays loaded for other assistants."""

    async def complete(self, request: Request, reply: Reply, on_text: OnText | None) -> None:
        loop = asyncio.get_running_loop()
        chunks: asyncio.Queue[Any] = asyncio.Queue()
        abandoned = threading.Event()

        def send(chunk: Any) -> bool:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(chunks.put_nowait, chunk)
            return abandoned.is_set()  # True stops the generation

        server = _servers[self._weights.path]
        generation = in_thread(lambda: server.handle_chat_completions(_body(request), send))
        generation.add_done_callback(lambda _: send(None))
        try:
            while (chunk := await chunks.get()) is not None:
                absorb(chunk, reply, on_text)
                if request.schema is None and ends_in_a_repeat(reply.text):
                    reply.cut_short = True  # so that the repeat is dropped
                    return
        finally:
            abandoned.set()
            reply.model = None  # the engine gives a file path; the name that the user gave says more
        if error := generation.exception():
            raise ModelError(f"the local model failed: {error}")


def ends_in_a_repeat(text: str) -> bool:
    """A small model that says a sentence twice goes on saying it until its tokens run out."""
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(text)]
    return len(sentences) > 1 and text.endswith(sentences[-1]) and sentences[-1] in sentences[:-1]


def _body(request: Request) -> dict[str, Any]:
    body = {
        "messages": request.messages,
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
        "stream": True,  # the only way to stop it early
        "stream_options": {"include_usage": True},
        "return_progress": True,
    }
    if request.schema is not None:
        named = {"name": request.name, "schema": without_patterns(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    return body


def _load(weights: Weights) -> None:
    with _loading:
        if weights.path in _servers:
            return
        path = weights.ensure()
        # Spinning threads halve its speed on a busy machine. OpenMP reads this as it is imported.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.n_ctx = CONTEXT_TOKENS
        params.n_batch = _BATCH_TOKENS
        params.cache_ram_mib = _PREFIX_CACHE_MB
        # On a CPU and after a long prompt, these two generate 1.6 times as fast as the defaults.
        params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
        params.verbosity = -1
        # It always listens on a loopback port. A key that nobody knows shuts that door.
        params.api_keys = [secrets.token_urlsafe(32)]
        try:
            _servers[path] = xllamacpp.Server(params)
        except RuntimeError as error:
            fix = "Delete it to fetch it again." if weights.repo else "Check that it is a whole GGUF file."
            raise ModelError(f"llama.cpp cannot load {path}. {fix}") from error


def _cores() -> int:
    """Physical cores that this process may use. More threads than that make llama.cpp slower."""
    import psutil

    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical
