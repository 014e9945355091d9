"""`assistant.todos`."""

from keptword.wiring import Wiring


class Todos:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
