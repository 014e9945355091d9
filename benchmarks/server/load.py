"""Holds many conversations at once with one `keptword serve`, and times each turn.

    python -m benchmarks.server.load [--conversations 200] [--ramp 2] [--pause 5] [--stream]

The model and the clients speak bare HTTP from this process, so that they take little of the CPU.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil

from keptword.store.database import Store
from keptword.store.tokens import create_token

MODEL_SECONDS = 1.0

# For each: the options of `serve`, the message, the call that Plan proposes, and Narrate's reply.
PRODUCTS = {
    "shop": (
        ["--app", f"{Path(__file__).with_name('shop.py')}:actions"],
        "Refund $64 on order 4821",
        {"tool": "refund", "args": {"order": "4821", "amount": 64}},
        "I refunded $64 on order 4821. Is there anything else?",
    ),
    "todos": (
        [],
        "Add buy milk to my list",
        {"tool": "add_todo", "args": {"title": "buy milk"}},
        'I added "buy milk" to your list. Is there anything else?',
    ),
}


async def read_message(reader):
    """An HTTP request or response: its first line, and its body."""
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
    headers = dict(line.split(": ", 1) for line in lines if line)
    if "content-length" in headers:
        return first, await reader.readexactly(int(headers["content-length"]))
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return first, body


class Model:
    """An OpenAI-compatible server that takes a second over every call."""

    def __init__(self, call, reply):
        self._plan, self._reply = json.dumps({"tool_calls": [call]}), reply
        self.busy = self.most_busy = 0

    async def serve(self, reader, writer):
        try:
            while True:
                request = json.loads((await read_message(reader))[1])
                self.busy += 1
                self.most_busy = max(self.most_busy, self.busy)
                await asyncio.sleep(MODEL_SECONDS)
                self.busy -= 1
                kind, body = self._answer(request)
                head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
                writer.write((head + body).encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _answer(self, request):
        text = self._plan if "response_format" in request else self._reply
        usage = {"prompt_tokens": 600, "completion_tokens": 20}
        if not request.get("stream"):
            choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            return "application/json", json.dumps({"choices": [choice], "usage": usage})
        chunks = [{"choices": [{"delta": {"content": f"{word} "}}]} for word in text.split()]
        chunks += [{"choices": [{"delta": {}, "finish_reason": "stop"}]}, {"choices": [], "usage": usage}]
        return "text/event-stream", "".join(f"data: {json.dumps(c)}\n\n" for c in chunks) + "data: [DONE]\n\n"


async def converse(port, token, options, *, turns, delay=0.0):
    """Each turn's seconds, and whether it was right."""
    _, message, _, reply = PRODUCTS[options.product]
    await asyncio.sleep(delay)
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    accept, outcomes = "text/event-stream" if options.stream else "application/json", []
    for number in range(turns):
        await asyncio.sleep(options.pause if number else 0)
        body = json.dumps({"user_input": message, "conversation_id": "load", "request_id": str(number)})
        head = (
            f"POST /api/chat/turn HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
            f"Accept: {accept}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        start = time.perf_counter()
        writer.write((head + body).encode())
        status, answer = await read_message(reader)
        seconds = time.perf_counter() - start
        turn = json.loads(answer.rpartition(b"event: turn\ndata: ")[2]) if " 200 " in status else {}
        statuses = [result["status"] for result in turn.get("tool_results", ())]
        outcomes.append((seconds, statuses == ["success"] and turn["assistant_text"].strip() == reply))
    writer.close()
    return outcomes


def make_tokens(path, count):
    store = Store(path)
    with store.write() as connection:
        made = [create_token(connection, f"p{n}", datetime.now(UTC), may_inspect=False) for n in range(count)]
    store.close()
    return [secret for secret, _ in made]


async def measure(options, folder):
    flags, _, call, reply = PRODUCTS[options.product]
    model, store = Model(call, reply), str(Path(folder, "load.db"))
    listener = await asyncio.start_server(model.serve, "127.0.0.1", 0, backlog=2048)
    warm_up, *tokens = make_tokens(store, options.conversations + 1)
    command = [sys.executable, "-m", "keptword", "serve", "--auth", "--port", "0", "--json", *flags]
    server = await asyncio.create_subprocess_exec(
        *command,
        *("--store", store, "--model", "openai:gpt-4o-mini"),
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"},
    )
    try:
        port = int(json.loads(await server.stdout.readline())["url"].rpartition(":")[2])
        await converse(port, warm_up, options, turns=1)
        process = psutil.Process(server.pid)
        cpu_before, start = sum(process.cpu_times()[:2]), time.perf_counter()
        talks = await asyncio.gather(
            *(
                converse(port, token, options, turns=options.turns, delay=options.ramp * n / len(tokens))
                for n, token in enumerate(tokens)
            )
        )
        elapsed, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu_before
        memory = process.memory_info().rss
    finally:
        server.terminate()
        await server.wait()
    seconds = [took for talk in talks for took, _ in talk]
    return vars(options) | {
        "errors": sum(not is_right for talk in talks for _, is_right in talk),
        "p50": round(statistics.median(seconds), 3),
        "p95": percentile_95(seconds),
        "max": round(max(seconds), 3),
        "p95_of_first_turns": percentile_95([talk[0][0] for talk in talks]),
        "turns_per_second": round(len(seconds) / elapsed, 1),
        "most_model_calls_at_once": model.most_busy,
        "server_cpu_ms_per_turn": round(1000 * cpu / len(seconds), 1),
        "load_average": round(psutil.getloadavg()[0], 1),
        "server_megabytes": round(memory / 2**20),
    }


def percentile_95(seconds):
    return round(statistics.quantiles(seconds, n=20, method="inclusive")[-1], 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--turns", type=int, default=10)
    parser.add_argument("--product", choices=PRODUCTS, default="shop")
    parser.add_argument("--stream", action="store_true", help="ask for server-sent events")
    parser.add_argument("--ramp", type=float, default=0, help="spread the first turns over these seconds")
    parser.add_argument("--pause", type=float, default=0, help="seconds between a reply and the next message")
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(asyncio.run(measure(parser.parse_args(), folder))))


if __name__ == "__main__":
    main()
