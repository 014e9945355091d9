"""Scripted conversations, on an assistant's store, model and actions."""

from keptword.desk import Desk


class Scripts:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
