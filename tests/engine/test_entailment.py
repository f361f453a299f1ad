import json
import os
from dataclasses import replace

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, processors

from termsim_engine.lexicons import sources
from termsim_engine.lexicons.deberta import convert_entailment
from termsim_engine.lexicons.fetching import fetch_entailment
from termsim_engine.lexicons.resources import Resources
from termsim_engine.similarity.entailment import HYPOTHESIS_LIMIT, LABELS, TOKEN_LIMIT, Entailment
from termsim_engine.similarity.language import Language
from tests.engine.deberta_reference import classify
from tests.mirrors import Mirror

CHARACTERS = "栈是后进先出的队列线性表"
WIDTH, INNER = 32, 128
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": 4,
    "num_hidden_layers": 3,
    "position_buckets": 16,
    "max_position_embeddings": TOKEN_LIMIT,
    "layer_norm_eps": 1e-7,
}
PAIRS = [
    ("栈是后进先出的", "队列先进先出"),
    ("队列是先进先出", "栈是后进先出"),
    ("", ""),
    ("线性表", "栈"),
    (CHARACTERS * 30, "栈是线性表"),
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder that holds a small DeBERTa with random weights."""
    folder, random = tmp_path_factory.mktemp("deberta"), np.random.default_rng(0)
    pieces = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", *CHARACTERS]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]", [("[CLS]", 1), ("[SEP]", 2)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    linears = {"pooler.dense": (WIDTH, WIDTH), "classifier": (3, WIDTH)}
    norms = ["deberta.embeddings", "deberta.encoder"]
    for index in range(CONFIG["num_hidden_layers"]):
        layer = f"deberta.encoder.layer.{index}"
        for part in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            linears[f"{layer}.attention.{part}"] = (WIDTH, WIDTH)
        linears |= {f"{layer}.intermediate.dense": (INNER, WIDTH), f"{layer}.output.dense": (WIDTH, INNER)}
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    weights = {
        "deberta.embeddings.word_embeddings.weight": random.normal(size=(len(pieces), WIDTH)),
        "deberta.encoder.rel_embeddings.weight": random.normal(size=(2 * CONFIG["position_buckets"], WIDTH)),
    }
    for name, shape in linears.items():
        weights[f"{name}.weight"] = random.normal(0, shape[1] ** -0.5, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)
    save_file({name: array.astype(np.float16) for name, array in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    return folder


@pytest.fixture(scope="module")
def small(tiny):
    convert_entailment(tiny, tiny / "converted")
    return Entailment(tiny / "converted")


@pytest.fixture(scope="module")
def real(resources):
    assert fetch_entailment(replace(resources, download_entailment=True), retry=True) == []
    return Language(resources).entailment


@pytest.fixture
def hub(tiny, monkeypatch):
    """The small model stands in for the pinned one."""
    with Mirror({file.name: (tiny / file.name).read_bytes() for file in sources.FILES["entailment"]}) as mirror:
        monkeypatch.setitem(sources.FILES, "entailment", mirror.pins())
        yield mirror


@pytest.mark.parametrize(("quantized", "tolerance"), [(False, 1e-4), (True, 0.15)])
def test_the_graph_computes_what_the_reference_does(tiny, tmp_path, quantized, tolerance):
    convert_entailment(tiny, tmp_path / "模型", quantized=quantized)
    weights = {name: array.astype(np.float64) for name, array in load_file(tiny / "model.safetensors").items()}
    tokenizer = Tokenizer.from_file(str(tiny / "tokenizer.json"))
    expected = zip(*(classify(CONFIG, weights, tokenizer.encode(*pair).ids) for pair in PAIRS), strict=True)
    for found, wanted in zip(Entailment(tmp_path / "模型").run(PAIRS), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=tolerance)


def test_no_two_products_of_bytes_overflow_sixteen_bits(tiny, small):
    constants = map(onnx.numpy_helper.to_array, onnx.load(tiny / "converted/model.onnx").graph.initializer)
    assert 2 * 255 * max(int(abs(array.astype(int)).max()) for array in constants if array.dtype == np.int8) < 2**15


@pytest.mark.parametrize("model", ["small", "real"])
def test_a_pairs_result_does_not_depend_on_the_others(request, model):
    entailment, pairs = request.getfixturevalue(model), PAIRS[:4] + PAIRS[:1] + [("线性表", "队"), ("线性表", "列")]
    together = entailment.run(pairs, threads=2)
    for row, pair in enumerate(pairs):
        for alone, among in zip(entailment.run([pair]), together, strict=True):
            np.testing.assert_allclose(alone[0], among[row], atol=1e-4)


def test_text_past_the_limits_is_cut_off(small):
    text = CHARACTERS * 50
    premise, hypothesis = text[: TOKEN_LIMIT - HYPOTHESIS_LIMIT - 3], text[:HYPOTHESIS_LIMIT]
    long, cut, shorter = small.run([(text, text), (premise, hypothesis), (premise[:-1], hypothesis)]).states
    assert np.array_equal(long, cut)
    assert not np.array_equal(cut, shorter)
    assert small.count_tokens(text) == len(text)


def test_odd_input_is_read(small):
    assert small.run([]).states.shape == (0, WIDTH)
    typed, plain = small.run([("栈[SEP]队列\ud83d", "栈"), ("栈队列", "栈")]).logits
    np.testing.assert_allclose(typed, plain, atol=1e-5)


def test_the_real_model_tells_stated_from_absent_and_contradicted(real):
    answer = "植物的叶子在有光的时候吸收二氧化碳和水，做出淀粉，同时放出氧气。"
    logits, states = real.run([(answer, point) for point in ("植物释放氧气", "这种植物产自云南", "植物不会放出氧气")])
    assert tuple(LABELS[best] for best in logits.argmax(axis=1)) == LABELS
    assert states.shape == (3, 768)


def test_it_is_optional_and_no_part_of_the_fingerprint(hub, tmp_path):
    assert (fetch_entailment(Resources(tmp_path, mirrors={"entailment": hub.url})), hub.asked) == ([], [])
    resources = Resources(tmp_path, download_entailment=True, mirrors={"entailment": hub.url})
    language = Language(resources)
    before = language.fingerprint
    assert (language.entailment, language.entailment_version) == (None, None)
    assert fetch_entailment(resources) == fetch_entailment(resources) == []
    assert len(hub.asked) == 3
    assert language.entailment.version == language.entailment_version
    assert Language(resources).fingerprint == before
    assert Language(resources, without=frozenset({"entailment"})).entailment is None


def test_a_damaged_model_is_not_used_and_is_fetched_again(hub, tmp_path):
    resources = Resources(tmp_path, download_entailment=True, mirrors={"entailment": hub.url})
    fetch_entailment(resources)
    os.truncate(resources.path("entailment") / "model.onnx", 1000)
    assert [status.name for status in resources.status() if status.damaged] == ["entailment"]
    assert Language(resources).entailment is None
    assert fetch_entailment(resources) == []
    assert Language(resources).entailment.run(PAIRS[:1]).logits.shape == (1, 3)


def test_a_changed_file_is_refused_and_not_asked_for_again_until_told(hub, tmp_path):
    resources = Resources(tmp_path, download_entailment=True, mirrors={"entailment": hub.url})
    hub.files["config.json"] = hub.files["config.json"][::-1]
    (problem,) = fetch_entailment(resources)
    assert "SHA256" in problem.reason
    assert not problem.required
    assert not resources.path("entailment").exists()
    assert (fetch_entailment(resources), len(hub.asked)) == ([], 1)
    assert len(fetch_entailment(resources, retry=True)) == 1
