"""Write the trained networks as the files that the package loads."""

import shutil
from pathlib import Path

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from training.fit import Model
from training.network import WIDTH, Pair, Screen


class _OnePair(nn.Module):
    def __init__(self, pair: Pair) -> None:
        super().__init__()
        self.pair = pair

    def forward(self, claim: Tensor, caption: Tensor) -> Tensor:
        return self.pair(claim, torch.ones_like(claim[..., 0]), caption, torch.ones_like(caption[..., 0]))


def export(model: Model, screen: Screen, build: Path, weights: Path) -> None:
    weights.mkdir(exist_ok=True)
    for name in ("tokenizer.json", "embeddings.npy", "scales.npy"):
        shutil.copy(build / name, weights)
    model.eval()
    embeddings = torch.randn(1, 9, WIDTH)
    states = model.encoder(embeddings)[1].detach()
    _write(screen, weights / "screen.onnx", embeddings=embeddings, mask=torch.ones(1, 9))
    _write(_OnePair(model.pair), weights / "pair.onnx", claim=states[:, :5], caption=states)
    _write(model.encoder, build / "encoder.onnx", embeddings=embeddings)
    # Seven bits: on processors without VNNI, sums of eight-bit products overflow.
    quantize_dynamic(
        build / "encoder.onnx",
        build / "quantised.onnx",
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )
    # Folding constants now shortens every later load.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(weights / "encoder.onnx")
    onnxruntime.InferenceSession(build / "quantised.onnx", options)


def _write(network: nn.Module, path: Path, **inputs: Tensor) -> None:
    axes = {name: {1: f"{name}_tokens"} for name in inputs}
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        dynamic_axes=axes,
        dynamo=False,
        opset_version=17,
    )
