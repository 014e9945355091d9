"""What the calls alone show of where the player is, for a log that comes with no facts."""

from collections.abc import Mapping

from keptword.claims.evidence import Effect, Evidence
from keptword.claims.facts import YOU, Fact, Thing
from keptword.claims.profile import profile_of


def facts_shown_by(evidence: Evidence) -> list[Fact]:
    """The player is at the end of the last move that succeeded, and at the end of no other."""
    moves = {tool.name for tool in evidence.tools if "go" in profile_of(tool).deeds}
    reached, places = None, []
    for call in evidence.calls:
        if call.name not in moves or not isinstance(call.args, Mapping) or "already" in call.error:
            continue
        # A call that names what it moves, such as a file, does not move the player.
        texts = [v for key, v in call.args.items() if isinstance(v, str) and "actor" not in str(key)]
        if len(texts) == 1:
            places.append(texts[0])
            reached = texts[0] if call.effect is Effect.HAPPENED else reached
    return [Fact(YOU, "in", Thing(place), true=place == reached) for place in places]
