"""Named model calls: typed input in, typed output out. Only this package talks to models."""

from keptword.models.calls import ModelCall, register_call
from keptword.models.provider import Message, Request

__all__ = ["Message", "ModelCall", "Request", "register_call"]
