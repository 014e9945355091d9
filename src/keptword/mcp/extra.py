"""The SDK is an extra, and takes a second to import, so each way in asks for it first."""

from importlib.util import find_spec

from keptword.errors import KeptwordError


def require_sdk() -> None:
    if find_spec("mcp") is None:
        raise KeptwordError('MCP needs the mcp extra. In the checkout, run: pip install ".[mcp]"')
