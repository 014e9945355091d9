import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.populated import populated

# A longer run: KEPTWORD_FUZZ_EXAMPLES=200 pytest tests/server/test_fuzz.py
EXAMPLES = os.environ.get("KEPTWORD_FUZZ_EXAMPLES")
CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance,status_code_conformance"


@pytest.mark.timeout(0 if EXAMPLES else 600)
def test_schemathesis_finds_no_server_error_and_no_response_that_breaks_the_schema():
    site, ids = populated()
    # Left to itself it guesses ids, and would test little but 404.
    known = "".join(f'"path.{name}" = {json.dumps(id)}\n' for name, id in ids.items())
    Path("schemathesis.toml").write_text(f"[parameters]\n{known}")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {site.token('ana', inspect=True)}", "--checks", CHECKS]
    command += ["--max-examples", EXAMPLES or "8", "--seed", "1", "--generation-database", "none"]
    command += ["--phases", "coverage,fuzzing" if EXAMPLES else "fuzzing", "--suppress-health-check", "all"]
    try:
        ran = subprocess.run([*command, "--no-color"], capture_output=True, text=True)
    finally:
        site.stop()
    print(ran.stdout, ran.stderr)
    operations = sum(map(len, site.app.openapi()["paths"].values()))
    assert (ran.returncode, f"Tested: {operations}" in ran.stdout) == (0, True)
