import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from termsim_engine.lexicons.conversion import convert_encoder
from termsim_engine.lexicons.resources import Resources
from termsim_engine.lexicons.sources import encoder as prepare_encoder
from termsim_engine.similarity.encoder import Encoder

WIDTH = 32
VOCABULARY = ["[UNK]", "[CLS]", "[SEP]", "山", "水", "云"]
LAYER = "encoder.layer.0."


def test_a_vector_does_not_depend_on_its_batch_mates(language):
    texts = ["冰会融化", "雪会融化", "", "Ice melts in the sun.", "冰会融化", "水结成冰以后体积变大。" * 40]
    together = language.encoder.encode(texts)
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert together == pytest.approx(np.vstack([language.encoder.encode([text]) for text in texts]), abs=1e-5)


def test_the_end_of_a_long_text_counts(language):
    filler = "今天天气很好。" * 150
    plain, ending, probe = language.encoder.encode([filler, filler + "火山喷出岩浆。" * 60, "火山喷发"])
    assert ending @ probe > plain @ probe + 0.1


def test_english_and_other_scripts_keep_their_meaning(language):
    chinese, english, russian, other = language.encoder.encode(
        ["猫在睡觉", "The cat is asleep", "Кошка спит", "股价上涨"]
    )
    assert chinese @ english > 0.8
    assert chinese @ russian > chinese @ other


def write_small_bert(folder, model_type="bert"):
    random = np.random.default_rng(0)
    rows = {"word": len(VOCABULARY), "position": 16, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in rows.items()}
    attention = [f"attention.self.{name}" for name in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        weights[f"{LAYER}{name}.weight"] = random.normal(0, 0.2, (WIDTH, WIDTH))
        weights[f"{LAYER}{name}.bias"] = random.normal(0, 0.2, WIDTH)
    for name in ("embeddings", LAYER + "attention.output", LAYER + "output"):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)
    folder.mkdir()
    save_file(
        {f"bert.{name}": value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    config = {"model_type": model_type, "hidden_act": "gelu", "hidden_size": WIDTH, "max_position_embeddings": 16}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 1}))
    tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def bert_by_the_book(weights, ids):
    def dense(name, x):
        return x @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    picks = {"word": ids, "position": range(len(ids)), "token_type": [0]}
    x = norm("embeddings", sum(weights[f"embeddings.{name}_embeddings.weight"][list(at)] for name, at in picks.items()))
    query, key, value = (dense(f"attention.self.{name}", x) for name in ("query", "key", "value"))
    attended = softmax(query @ key.T / WIDTH**0.5, axis=1) @ value
    x = norm(LAYER + "attention.output", x + dense("attention.output.dense", attended))
    inner = dense("intermediate.dense", x)
    return norm(LAYER + "output", x + dense("output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))


@pytest.mark.parametrize("first_token", [False, True])
def test_a_model_in_a_folder_computes_what_bert_does(tmp_path, first_token):
    model = tmp_path / "model"
    weights = write_small_bert(model)
    (model / "1_Pooling").mkdir()
    (model / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": first_token}))
    # In full precision, since 8-bit kernels round differently from one CPU to another.
    convert_encoder(model, tmp_path / "converted", quantization="float32")
    (vector,) = Encoder(tmp_path / "converted").encode(["云 山 水"])
    states = bert_by_the_book(weights, [1, 5, 3, 4, 2])
    expected = states[0] if first_token else states.mean(0)
    assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=1e-5)


def test_another_kind_of_model_is_refused_by_name(tmp_path):
    write_small_bert(tmp_path / "model", "gpt2")
    with pytest.raises(ValueError, match=r"BERT.*gpt2"):
        prepare_encoder(Resources(tmp_path, encoder=str(tmp_path / "model")), tmp_path, tmp_path)
