"""A DeBERTa-v3 sequence classifier's safetensors to an ONNX graph, without PyTorch.

The graph takes the embeddings of texts of one length, with no padding, and gives `logits` and `state`.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors import safe_open
from tokenizers import Tokenizer

from termsim_engine.lexicons.conversion import prune_vocabulary
from termsim_engine.lexicons.graph import Floats, Graph
from termsim_engine.lexicons.resources import ENCODER_WEIGHTS, ENTAILMENT_EMBEDDINGS, ENTAILMENT_GRAPH

# A few channels of each feed-forward layer reach a hundred times the rest. They are multiplied in floating point.
_FLOAT_CHANNELS = 64
# How much of a channel's size moves from the input to the weights before both are rounded, as in SmoothQuant.
_SMOOTHING = 0.5
# Read once, to measure how large each channel gets.
_CALIBRATION = (
    ("水受热以后变成水蒸气，升到高空遇冷，又凝结成小水滴落下来，这就是雨。", "降水来自水汽的凝结。"),
    ("我认为这种说法不对，因为法律面前人人平等，任何人都没有特权！", "有的公民可以不守法"),
    ("数据库用索引（如 B+ 树）加快查询；缺点：1. 占空间 2. 写入变慢", "索引能保证事务的原子性"),
    ("文章开头先写故乡的老屋，引出下文对母亲的回忆，读起来很亲切", "为后文作铺垫"),
    ("唐朝国力强盛，对外开放，长安城里住着许多外国商人和留学生。", "中外交流频繁"),
    ("When the voltage doubles and R stays at 10 ohms, so does the current.", "The current is unchanged."),
)


def convert_entailment(model: Path, target: Path, *, quantized: bool = True) -> None:
    config = json.loads((model / "config.json").read_bytes())
    target.mkdir()
    tokenizer, kept = _tokenizer(model / "tokenizer.json")
    tokenizer.save(str(target / "tokenizer.json"), pretty=False)
    with safe_open(model / ENCODER_WEIGHTS, framework="numpy") as file:
        table = file.get_tensor("deberta.embeddings.word_embeddings.weight")[kept].astype(np.float16, copy=False)
        np.save(target / ENTAILMENT_EMBEDDINGS, table)
        samples = [table[tokenizer.encode(*pair).ids].astype(np.float32) for pair in _CALIBRATION]
        del table
        sizes = _channel_sizes(_Builder(config, file, sizes={}), samples) if quantized else None
        graph = _Builder(config, file, sizes).graph
    (target / ENTAILMENT_GRAPH).write_bytes(graph.model.SerializeToString())


def _tokenizer(path: Path) -> tuple[Tokenizer, list[int] | slice]:
    settings = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    kept = prune_vocabulary(settings)
    return Tokenizer.from_str(json.dumps(settings)), kept


def _channel_sizes(draft: "_Builder", samples: list[Floats]) -> dict[str, Floats]:
    """The root mean square of each channel that enters a product. An uncalibrated graph is near enough for that."""
    for name, rows in draft.product_inputs.items():
        draft.graph.output(name, rows)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(draft.graph.model.SerializeToString(), options, ["CPUExecutionProvider"])
    names = list(draft.product_inputs)
    runs = [session.run(names, {"embeddings": sample[None]}) for sample in samples]
    return {name: _root_mean_square(np.concatenate(rows)) for name, *rows in zip(names, *runs, strict=True)}


def _root_mean_square(rows: Floats) -> Floats:
    """Of each column, raised a little, as a channel that was quiet in a few texts may not be in the next."""
    squares = np.square(rows).mean(axis=0)
    return np.sqrt(squares + np.median(squares) + 1e-12)


class _Builder:
    """Tokens are the rows of one matrix, but for attention. With `sizes` None, nothing is quantized."""

    def __init__(self, config: dict[str, Any], weights: Any, sizes: Mapping[str, Floats] | None) -> None:
        self._config, self._weights, self._sizes = config, weights, sizes
        self._width: int = config["hidden_size"]
        self._heads: int = config["num_attention_heads"]
        self.product_inputs: dict[str, str] = {}
        self.graph = op = Graph()

        embeddings = op.input("embeddings", TensorProto.FLOAT, ["texts", "tokens", self._width])
        self._texts, self._tokens = op("Shape", embeddings, end=1), op("Shape", embeddings, start=1, end=2)
        self._relative = self._relative_embeddings()
        x = self._norm(op("Reshape", embeddings, [-1, self._width]), "deberta.embeddings")
        *layers, last = (f"deberta.encoder.layer.{index}" for index in range(config["num_hidden_layers"]))
        positions = self._positions(self._tokens)
        for layer in layers:
            x = self._layer(layer, x, x, positions)
        # Only the first token is read afterwards.
        first = op("Gather", self._by_text(x, self._width), np.array(0, np.int64), axis=1)
        state = self._layer(last, first, x, self._positions([1]))
        op.output("logits", self._float_linear(op("Gelu", self._float_linear(state, "pooler.dense")), "classifier"))
        op.output("state", state)

    def _layer(self, layer: str, x: str, context: str, positions: tuple[str, str, str]) -> str:
        op = self.graph
        attended = self._attention(f"{layer}.attention.self", x, context, positions)
        (attended,) = self._linear(attended, f"{layer}.attention.output.dense")
        x = self._norm(op("Add", attended, x), f"{layer}.attention.output")
        (inner,) = self._linear(x, f"{layer}.intermediate.dense")
        (outer,) = self._linear(op("Gelu", inner), f"{layer}.output.dense", float_channels=_FLOAT_CHANNELS)
        return self._norm(op("Add", outer, x), f"{layer}.output")

    def _attention(self, part: str, x: str, context: str, positions: tuple[str, str, str]) -> str:
        """Disentangled attention: content to content, content to position, and position to content."""
        op, depth = self.graph, self._width // self._heads
        names = [f"{part}.{name}_proj" for name in ("query", "key", "value")]
        if x == context:
            projected = self._linear(x, *names)
        else:
            projected = self._linear(x, names[0]) + self._linear(context, *names[1:])
        query, key, value = (
            op("Transpose", self._by_text(rows, self._heads, depth), perm=[0, 2, 1, 3]) for rows in projected
        )
        start, end, index = positions

        def by_position(content: str, name: str) -> str:
            table = self._relative @ self._tensor(f"{name}.weight").T + self._tensor(f"{name}.bias")
            return op("MatMul", content, op("Slice", table.T.reshape(self._heads, depth, -1), start, end, [2]))

        swap = [0, 1, 3, 2]
        scores = op("MatMul", query, op("Transpose", key, perm=swap))
        scores = op("Add", scores, op("GatherElements", by_position(query, names[1]), index, axis=3))
        from_keys = op("GatherElements", by_position(key, names[0]), op("Transpose", index, perm=swap), axis=3)
        scores = op("Add", scores, op("Transpose", from_keys, perm=swap))
        shares = op("Softmax", op("Mul", scores, np.float32(1 / math.sqrt(3 * depth))))
        return op("Reshape", op("Transpose", op("MatMul", shares, value), perm=[0, 2, 1, 3]), [-1, self._width])

    def _positions(self, queries: str | list[int]) -> tuple[str, str, str]:
        """The range of relative-position buckets in use, and each query and key's place in that range."""
        op = self.graph
        ends = op("Concat", queries, self._tokens, axis=0)
        buckets = op("Cast", op("Slice", _buckets(self._config), [0, 0], ends), to=TensorProto.INT32)
        lowest = op("ReduceMin", buckets)
        start, highest = (
            op("Cast", op("Reshape", bound, [1]), to=TensorProto.INT64) for bound in (lowest, op("ReduceMax", buckets))
        )
        shape = op("Concat", self._texts, [self._heads], ends, axis=0)
        return start, op("Add", highest, [1]), op("Expand", op("Sub", buckets, lowest), shape)

    def _relative_embeddings(self) -> Floats:
        table = self._tensor("deberta.encoder.rel_embeddings.weight")
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        return table * self._tensor("deberta.encoder.LayerNorm.weight") + self._tensor("deberta.encoder.LayerNorm.bias")

    def _linear(self, x: str, *names: str, float_channels: int = 0) -> list[str]:
        """One result for each named layer. They share the work of quantizing `x`."""
        if self._sizes is None:
            return [self._float_linear(x, name) for name in names]
        op = self.graph
        self.product_inputs[names[0]] = x
        weights = [self._tensor(f"{name}.weight") for name in names]
        sizes = self._sizes.get(names[0], np.ones(weights[0].shape[1], np.float32))
        outliers = np.sort(np.argsort(-sizes, kind="stable")[:float_channels]).astype(np.int64)
        smoothing = sizes**_SMOOTHING / _root_mean_square(np.concatenate(weights)) ** (1 - _SMOOTHING)
        inverse = 1 / smoothing
        smoothing[outliers] = inverse[outliers] = 0
        rows = op.quantize(op("Mul", x, inverse))
        results = []
        for name, weight in zip(names, weights, strict=True):
            rest: Any = self._tensor(f"{name}.bias")
            if float_channels:
                rest = op("Gemm", op("Gather", x, outliers, axis=1), weight[:, outliers].T, rest)
            results.append(op("Add", op.multiply(rows, weight * smoothing), rest))
        return results

    def _float_linear(self, x: str, name: str) -> str:
        return self.graph("Gemm", x, self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias"), transB=1)

    def _norm(self, x: str, part: str) -> str:
        scale, shift = (self._tensor(f"{part}.LayerNorm.{name}") for name in ("weight", "bias"))
        return self.graph("LayerNormalization", x, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _by_text(self, rows: str, *shape: int) -> str:
        return self.graph("Reshape", rows, self.graph("Concat", self._texts, [-1, *shape], axis=0))

    def _tensor(self, name: str) -> Floats:
        return self._weights.get_tensor(name).astype(np.float32)


def _buckets(config: dict[str, Any]) -> NDArray[np.int16]:
    """The relative embedding for each query and key: one for each near distance, and far ones on a log scale."""
    span, longest = config["position_buckets"], config["max_position_embeddings"]
    half = span // 2
    distance = np.subtract.outer(np.arange(longest), np.arange(longest))
    far = np.ceil(np.log(np.maximum(abs(distance), half) / half) / np.log((longest - 1) / half) * (half - 1)) + half
    bucket = np.where(abs(distance) <= half, distance, np.sign(distance) * far)
    return np.clip(bucket + span, 0, 2 * span - 1).astype(np.int16)
