"""Installs uv into a folder, with whatever Python there is. Debian's comes without pip."""

import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen


def find_pip(scratch):
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    with urlopen("https://pypi.org/pypi/pip/25.0.1/json", timeout=60) as index:
        url = next(file["url"] for file in json.load(index)["urls"] if file["filename"].endswith(".whl"))
    wheel = Path(scratch, "pip.whl")
    with urlopen(url, timeout=60) as download:
        wheel.write_bytes(download.read())
    return [sys.executable, str(wheel / "pip")]  # a wheel of pip runs as it is


with tempfile.TemporaryDirectory() as folder:
    print("Installing uv into", sys.argv[1], flush=True)
    options = ["--quiet", "--no-user", "--disable-pip-version-check", "--upgrade", "--target", sys.argv[1]]
    sys.exit(subprocess.call([*find_pip(folder), "install", *options, "uv"]))
