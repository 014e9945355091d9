"""The Model Context Protocol: a server's tools as actions."""

from keptword.mcp.toolkit import Connection, connect

__all__ = ["Connection", "connect"]
