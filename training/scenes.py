"""Read the written scenes, whose format LABELS.md gives. Run it on files to check them."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

_ACTION = re.compile(r"([a-z])([?!]?) (.+?)(?:: (.+?))?(?: \| (.+?))?(?: -> (.+))?")
_PART = re.compile(r"([DSLFNUWPGR]) ([a-z]+|[*-]) (.+)|- (.+)")


@dataclass(frozen=True)
class Action:
    mark: str  # "" for a change, "?" for a look-up, "!" for a fact.
    name: str
    description: str = ""
    args: str = ""
    output: str = ""


@dataclass(frozen=True)
class Part:
    label: str
    about: str
    text: str


@dataclass(frozen=True)
class Sentence:
    lead_in: str
    parts: tuple[Part, ...]


@dataclass
class Scene:
    domain: str
    language: str
    actions: dict[str, Action] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)


def read_scenes(path: Path) -> Iterator[Scene]:
    """Yield a file's scenes. A line that breaks the format raises ValueError with its place."""
    scene = None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        line = line.strip()
        if not line:
            continue
        if line.startswith("= ") and len(line.split()) == 3:
            if scene:
                yield scene
            scene = Scene(*line.split()[1:])
        elif scene and (action := _ACTION.fullmatch(line)):
            letter, *fields = action.groups("")
            scene.actions[letter] = Action(*fields)
        elif scene and (sentence := _read_sentence(line, scene)):
            scene.sentences.append(sentence)
        else:
            raise ValueError(
                f"{path}:{number}: not a heading, an action, or a sentence about the scene's actions"
            )
    if scene:
        yield scene


def _read_sentence(line: str, scene: Scene) -> Sentence | None:
    parts, lead_in = [], ""
    for piece in line.split(" ‖ "):
        match = _PART.fullmatch(piece)
        if not match or not set(match[2] or "") <= {*scene.actions, "*", "-"}:
            return None
        lead, _, text = (match[3] or match[4]).rpartition(" » ")
        lead_in = lead_in or lead
        parts.append(Part(match[1] or "-", match[2] or "-", text))
    return Sentence(lead_in, tuple(parts))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        scenes = list(read_scenes(Path(name)))
        labels = Counter(part.label for scene in scenes for s in scene.sentences for part in s.parts)
        print(f"{name}: {len(scenes)} scenes, {labels.total()} parts, {dict(labels.most_common())}")
