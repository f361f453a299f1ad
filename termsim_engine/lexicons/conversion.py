"""A BERT-type model's safetensors to CTranslate2's 8-bit form, without PyTorch."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import safe_open
from tokenizers import Tokenizer

from termsim_engine.lexicons.resources import ENCODER_WEIGHTS

_NEEDED = ("config.json", "tokenizer.json", ENCODER_WEIGHTS)

_ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}
# ASCII, the word-start mark, punctuation, symbols and Han.
_CHINESE_OR_ENGLISH = re.compile("[\x00-\xbf\u2000-\u303f\u3400-\u9fff\uff00-\uffef]+")


def convert_encoder(model: Path, target: Path, *, quantization: str = "int8") -> None:
    if missing := [name for name in _NEEDED if not (model / name).is_file()]:
        raise ValueError(f"the model has no {' or '.join(missing)}")
    config = _read(model / "config.json")
    if config.get("model_type") != "bert" or config.get("hidden_act") not in _ACTIVATIONS:
        raise ValueError(f"the encoder must be a BERT model, and this one's type is {config.get('model_type')}")
    tokenizer = _read(model / "tokenizer.json")
    kept = prune_vocabulary(tokenizer)
    spec = _specification(config, model / ENCODER_WEIGHTS, kept)
    # The encoder is given ids, so the tokens need no names.
    spec.register_vocabulary([str(index) for index in range(spec.get_vocabulary_size())])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    spec.validate()
    spec.optimize(quantization=quantization)
    target.mkdir()
    spec.save(str(target))
    Tokenizer.from_str(json.dumps(tokenizer | {"padding": None, "truncation": None})).save(
        str(target / "tokenizer.json"), pretty=False
    )
    positions = config["max_position_embeddings"]
    pooling = {
        "window": min(positions, _read(model / "sentence_bert_config.json").get("max_seq_length") or positions),
        "first_token": bool(_read(model / "1_Pooling/config.json").get("pooling_mode_cls_token")),
        "dimensions": config["hidden_size"],
    }
    (target / "pooling.json").write_text(json.dumps(pooling), "utf-8")


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def prune_vocabulary(tokenizer: dict[str, Any]) -> list[int] | slice:
    """Drop a multilingual vocabulary's words in other scripts, and return the ids that stay.

    That halves loading time and memory. Chinese and English are cut as before; other scripts are spelt out.
    """
    if tokenizer["model"].get("type") != "Unigram":
        return slice(None)
    pieces = tokenizer["model"]["vocab"]
    kept = [
        index
        for index, (piece, _) in enumerate(pieces)
        if len(piece.lstrip("▁")) <= 1 or _CHINESE_OR_ENGLISH.fullmatch(piece)
    ]
    ids = {pieces[old][0]: new for new, old in enumerate(kept)}
    tokenizer["model"]["vocab"] = [pieces[index] for index in kept]
    tokenizer["added_tokens"] = [
        token | {"id": ids[token["content"]]} for token in tokenizer["added_tokens"] if token["content"] in ids
    ]
    return kept


def _specification(config: dict[str, Any], weights: Path, vocabulary: list[int] | slice) -> Any:
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    with safe_open(weights, framework="numpy") as file:
        stored = file.keys()
        names = {
            name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): name for name in stored
        }

        def tensor(name: str) -> Any:
            return file.get_tensor(names[name]).astype(np.float32, copy=False)

        def linear(spec: Any, *parts: str) -> None:
            spec.weight = np.concatenate([tensor(f"{part}.weight") for part in parts])
            spec.bias = np.concatenate([tensor(f"{part}.bias") for part in parts])

        def norm(spec: Any, part: str) -> None:
            spec.gamma, spec.beta = tensor(f"{part}.LayerNorm.weight"), tensor(f"{part}.LayerNorm.bias")

        encoder.scale_embeddings = False
        encoder.embeddings[0].weight = tensor("embeddings.word_embeddings.weight")[vocabulary]
        encoder.embeddings[1].weight = tensor("embeddings.token_type_embeddings.weight")
        encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")
        norm(encoder.layernorm_embedding, "embeddings")
        for index, layer in enumerate(encoder.layer):
            at = f"encoder.layer.{index}"
            linear(layer.self_attention.linear[0], *(f"{at}.attention.self.{x}" for x in ("query", "key", "value")))
            linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
            norm(layer.self_attention.layer_norm, f"{at}.attention.output")
            linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
            linear(layer.ffn.linear_1, f"{at}.output.dense")
            norm(layer.ffn.layer_norm, f"{at}.output")
    return transformer_spec.TransformerEncoderModelSpec(encoder)
