"""Fine-tune the encoder for Read and Pair."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm
from transformers import BertModel, get_linear_schedule_with_warmup

from keptword.claims.captions import mask_digits
from keptword.claims.encoder import LABELS, Tokens, tokenize
from keptword.claims.markdown import Prose
from training.examples import Example, Group
from training.network import Encoder, Pair

_BATCH_SENTENCES = 40
_CHUNK_TOKENS = 320
_PAIR_CHUNK = 48


class Model(nn.Module):
    """The encoder and the Pair head, with the fixed embeddings that feed them."""

    def __init__(self, build: Path) -> None:
        super().__init__()
        self.tokenizer = Tokenizer.from_file(str(build / "tokenizer.json"))
        self.table = torch.from_numpy(np.load(build / "embeddings.npy") * np.load(build / "scales.npy"))
        bert = BertModel.from_pretrained(
            build / "distilled", add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
        self.encoder, self.pair = Encoder(bert), Pair()

    def tokens(self, prose: Prose) -> Tokens:
        return tokenize(self.tokenizer, mask_digits(prose.text), mask_digits(prose.lead_in))

    def embed(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        return _padded([self.table[list(ids)] for ids in rows])

    def encode(self, rows: Iterable[tuple[int, ...]]) -> dict[tuple[int, ...], tuple[Tensor, Tensor]]:
        """Encode texts of like length together, which wastes little on padding."""
        encoded, waiting = {}, sorted(set(rows), key=lambda ids: (-len(ids), ids))
        while waiting:
            count = max(1, _CHUNK_TOKENS // len(waiting[0]))
            chunk, waiting = waiting[:count], waiting[count:]
            readings, states = self.encoder(*self.embed(chunk))
            for ids, reading, state in zip(chunk, readings.unbind(), states.unbind(), strict=True):
                encoded[ids] = reading[: len(ids)], state[: len(ids)]
        return encoded

    def losses(self, batch: list[Example]) -> dict[str, Tensor]:
        sentences = [self.tokens(example.prose) for example in batch]
        captions = {
            caption: tokenize(self.tokenizer, caption).ids
            for example in batch
            for part in example.parts
            for caption in part.pairs
        }
        encoded = self.encode([*(tokens.ids for tokens in sentences), *captions.values()])
        pooled, parts, cuts, wanted_cuts, pairs = [], [], [], [], []
        for example, tokens in zip(batch, sentences, strict=True):
            readings, states = (values[tokens.own] for values in encoded[tokens.ids])
            bounds = [
                0,
                *np.searchsorted(tokens.starts, [part.start for part in example.parts[1:]]),
                len(states),
            ]
            cuts.append(readings[1:, -1])
            wanted_cuts += (float(index in bounds) for index in range(1, len(states)))
            for part, start, end in zip(example.parts, bounds, bounds[1:], strict=False):
                if start < end:
                    pooled.append(readings[start:end].mean(0))
                    parts.append(part)
                    pairs += (
                        (states[start:end], encoded[captions[c]][1], is_so) for c, is_so in part.pairs.items()
                    )
        scores, binary = torch.stack(pooled), functional.binary_cross_entropy_with_logits
        labels = torch.tensor([LABELS.index(part.label) for part in parts])
        generic = torch.tensor([float(part.is_generic) for part in parts])
        losses = {
            "read": functional.cross_entropy(scores[:, : len(LABELS)], labels, label_smoothing=0.01),
            "generic": binary(scores[:, -2], generic, weight=(labels > 0).float()),
            "cut": binary(torch.cat(cuts), torch.tensor(wanted_cuts), reduction="sum") / len(batch) / 2,
            "pair": torch.zeros(()),
        }
        pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
        for start in range(0, len(pairs), _PAIR_CHUNK):
            claims, described, wanted = zip(*pairs[start : start + _PAIR_CHUNK], strict=True)
            matches = self.pair(*_padded(claims), *_padded(described))
            losses["pair"] += (
                binary(matches, torch.tensor(wanted).float(), reduction="sum") / len(batch) * 0.7
            )
        return losses


def fit(
    model: Model, draw: Callable[[random.Random], list[Group]], epochs: int, rate: float, file: Path
) -> None:
    """Train on a new draw of the examples in each epoch, and save the weights after it."""
    rng = random.Random(file.name)
    torch.manual_seed(0)
    passes = [list(_batches(draw(rng), rng)) for _ in range(epochs)]
    body = list(model.encoder.bert.parameters())
    heads = [value for name, value in model.named_parameters() if ".bert." not in name]
    optimizer = torch.optim.AdamW(
        [{"params": body, "lr": rate}, {"params": heads, "lr": 10 * rate}], fused=True
    )
    schedule = get_linear_schedule_with_warmup(optimizer, 40, sum(map(len, passes)))
    model.train()
    for epoch, batches in enumerate(passes, 1):
        means: dict[str, float] = {}
        for batch in (progress := tqdm(batches, desc=f"Epoch {epoch}", mininterval=20)):
            losses = model.losses(batch)
            sum(losses.values()).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            optimizer.step()
            schedule.step()
            model.zero_grad()
            means = {k: 0.98 * means.get(k, v.item()) + 0.02 * v.item() for k, v in losses.items()}
            progress.set_postfix(means, refresh=False)
        torch.save(model.state_dict(), file)


def _batches(groups: list[Group], rng: random.Random) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for group in rng.sample(groups, len(groups)):
        batch += group
        if len(batch) >= _BATCH_SENTENCES:
            yield batch
            batch = []


def _padded(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    lengths = torch.tensor([len(row) for row in rows])
    return pad_sequence(list(rows), batch_first=True), (
        torch.arange(lengths.max()) < lengths[:, None]
    ).float()
