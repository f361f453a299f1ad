"""DeBERTa-v3's sequence classifier in plain NumPy, to check the converted graph against."""

import math

import numpy as np
from scipy.special import erf, softmax


def classify(config, weights, ids):
    """The logits, and the first token's last hidden state."""
    heads, span = config["num_attention_heads"], config["position_buckets"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(x):
        return x * (1 + erf(x / math.sqrt(2))) / 2

    def split(x):
        return x.reshape(len(x), heads, -1).swapaxes(0, 1)

    def bucket(distance):
        half = span // 2
        if abs(distance) <= half:
            return distance
        far = math.log(abs(distance) / half) / math.log((config["max_position_embeddings"] - 1) / half)
        return int(math.copysign(math.ceil(far * (half - 1)) + half, distance))

    i, j = np.indices((len(ids), len(ids)))
    used, at = np.unique(np.clip(np.vectorize(bucket)(i - j) + span, 0, 2 * span - 1), return_inverse=True)
    relative = norm(weights["deberta.encoder.rel_embeddings.weight"][used], "deberta.encoder")
    x = norm(weights["deberta.embeddings.word_embeddings.weight"][ids].astype(relative.dtype), "deberta.embeddings")
    for index in range(config["num_hidden_layers"]):
        layer = f"deberta.encoder.layer.{index}"
        q, k, v = (split(linear(x, f"{layer}.attention.self.{part}_proj")) for part in ("query", "key", "value"))
        qr, kr = (split(linear(relative, f"{layer}.attention.self.{part}_proj")) for part in ("query", "key"))
        scores = q @ k.mT + (q @ kr.mT)[:, i, at] + (k @ qr.mT)[:, j, at]
        context = (softmax(scores / math.sqrt(3 * q.shape[-1]), axis=-1) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(context, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = gelu(linear(x, f"{layer}.intermediate.dense"))
        x = norm(x + linear(inner, f"{layer}.output.dense"), f"{layer}.output")
    return linear(gelu(linear(x[0], "pooler.dense")), "classifier"), x[0]
