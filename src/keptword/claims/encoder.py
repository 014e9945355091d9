"""Run the check's networks, which docs/model-card.md describes. Nothing loads until it is first needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]

LABELS = "-DSLFNUWPR"
"""The order of the networks' scores. training/LABELS.md says what each letter means."""
WEIGHTS = Path(__file__).with_name("weights")
_START, _SEPARATOR = 0, 2
_LEAD_IN_TOKENS, _MOST_TOKENS = 14, 160


@dataclass(frozen=True)
class Tokens:
    ids: tuple[int, ...]
    """The lead-in's and then the text's, between separators."""
    starts: tuple[int, ...]
    """Where each of the text's own tokens starts in it."""

    @property
    def own(self) -> slice:
        return slice(len(self.ids) - 1 - len(self.starts), len(self.ids) - 1)


def tokenize(tokenizer: "Tokenizer", text: str, lead_in: str = "") -> Tokens:
    lead = [*tokenizer.encode(lead_in[-200:]).ids[-_LEAD_IN_TOKENS:], _SEPARATOR] if lead_in else []
    encoding = tokenizer.encode(text)
    starts = tuple(start for start, _ in encoding.offsets[:_MOST_TOKENS])
    return Tokens((_START, *lead, *encoding.ids[:_MOST_TOKENS], _SEPARATOR), starts)


@lru_cache(maxsize=2048)
def tokens_of(text: str, lead_in: str = "") -> Tokens:
    return tokenize(_tokenizer(), text, lead_in)


@lru_cache(maxsize=4096)
def screen(ids: tuple[int, ...]) -> dict[str, float]:
    """A quick guess at the chance that a sentence has a part with each label."""
    mask = np.ones((1, len(ids)), np.float32)
    (scores,) = _session("screen").run(None, {"embeddings": _embed(ids), "mask": mask})
    return dict(zip(LABELS, sigmoid(scores[0]).tolist(), strict=True))


@lru_cache(maxsize=384)
def encode(ids: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Each token's Read scores, and its state."""
    readings, states = _session("encoder").run(None, {"embeddings": _embed(ids)})
    return readings[0], states[0]


def match(claim: Floats, captions: Sequence[str]) -> list[float]:
    """The log-odds that the claim with these token states is about each caption."""
    scores = []
    for caption in captions:
        given = {"claim": claim[None], "caption": encode(tokens_of(caption).ids)[1][None]}
        scores.append(float(_session("pair").run(None, given)[0][0]))
    return scores


def sigmoid(scores: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(scores / 2)


def _embed(ids: tuple[int, ...]) -> Floats:
    rows = list(ids)
    return (_array("embeddings")[rows] * _array("scales")[rows])[None]


@cache
def _array(name: str) -> Floats:
    return np.asarray(np.load(WEIGHTS / f"{name}.npy", mmap_mode="r"))


@cache
def _tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(WEIGHTS / "tokenizer.json"))


@cache
def _session(name: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # A sentence is too short to share out, and idle threads would spin beside the application's own.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, ["CPUExecutionProvider"])
