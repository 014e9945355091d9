"""The HTTP API and the web app, to mount in an application of your own."""

from keptword.server.app import create_app
from keptword.server.callers import Caller

__all__ = ["Caller", "create_app"]
