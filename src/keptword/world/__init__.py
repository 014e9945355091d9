"""A text adventure: the plainest case of state that words must match. It uses the public action API alone."""

from keptword.world.game import load_world

__all__ = ["load_world"]
