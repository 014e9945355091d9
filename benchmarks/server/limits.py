"""Times the refusal at each of the server's limits, and watches its memory meanwhile.

python -m benchmarks.server.limits
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import psutil

from benchmarks.server.load import make_tokens

TRIES = 20
MESSAGES = {"a message of 32,001 characters": 32_001, "a body of 2 MB": 2 * 2**20}


def timed(client, text):
    body, seconds = json.dumps({"user_input": text}).encode(), []
    for _ in range(TRIES):
        start = time.perf_counter()
        response = client.post("/api/chat/turn", content=body)
        seconds.append(time.perf_counter() - start)
    return f"{response.status_code} in {1000 * statistics.median(seconds):.1f} ms"


def measure(store):
    [token] = make_tokens(store, 1)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    command = [sys.executable, "-m", "keptword", "serve", "--auth", "--port", "0", "--json"]
    with subprocess.Popen([*command, "--model", "none", "--store", store], stdout=subprocess.PIPE) as server:
        try:
            url, process = json.loads(server.stdout.readline())["url"], psutil.Process(server.pid)
            with httpx2.Client(base_url=url, headers=headers, timeout=60) as client:
                timed(client, "/list")
                before = process.memory_info().rss
                for name, length in MESSAGES.items():
                    print(f"{name}: {timed(client, 'x' * length)}")
                while client.post("/api/chat/turn", json={"user_input": "/list"}).is_success:
                    pass
                print(f"the 121st turn of a minute: {timed(client, '/list')}")
                print(f"memory grew by {(process.memory_info().rss - before) / 2**20:.1f} MB")
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(str(Path(folder, "limits.db")))
