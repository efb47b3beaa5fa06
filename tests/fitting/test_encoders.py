"""Each family against transformers, and real encoders with their own prompt."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.errors import ModelError
from meant.core.text import canonical
from meant.fitting.encoders import ENGLISH, load_encoder
from meant.fitting.encoders.cache import built_once
from meant.fitting.encoders.checkpoint import read_json, read_weights, to_checkpoint
from meant.fitting.encoders.graph import build_graph
from meant.fitting.encoders.hub import locate
from meant.runtime.classifying.scope import TopScore
from meant.runtime.storage.part import File

TEXTS = [
    "Where is my card?",
    "hi",
    "I'd like to send 40 euros to Zoë, who lives in Köln, before Friday. " * 3,
]


def reference(folder, texts, pooling="mean"):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
    with torch.no_grad():
        states = [model(torch.tensor([tokenizer(text).input_ids])).last_hidden_state[0] for text in texts]
    pool = {"mean": lambda each: each.mean(0), "cls": lambda each: each[0], "max": lambda each: each.amax(0)}
    return torch.nn.functional.normalize(torch.stack([pool[pooling](each) for each in states])).numpy()


def tiny(family, folder, dtype=torch.float32):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(family, vocab_size=30522, initializer_range=0.15, **sizes)
    transformers.AutoModelForMaskedLM.from_config(config).to(dtype).save_pretrained(folder)
    shutil.copy(locate(ENGLISH) / "tokenizer.json", folder)
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    return folder


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.mark.usefixtures("own_cache")
@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "mpnet"])
def test_each_family_equals_transformers(family, tmp_path):
    folder = tiny(family, tmp_path / family)
    expected, encoder = reference(folder, TEXTS), load_encoder(str(folder))
    assert encoder.name == family
    assert (encoder.vectors(TEXTS) * expected).sum(axis=1).min() > 0.998

    checkpoint = to_checkpoint(read_json(folder / "config.json"), read_weights(folder / "model.safetensors"))
    in_fp32 = replace(
        encoder,
        graph=File(".onnx", build_graph(checkpoint, {})),
        words=checkpoint.words,
        word_scales=np.ones(30522, "f"),
    )
    assert in_fp32.vectors(TEXTS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("source", "prefix"), [(ENGLISH, ""), ("intfloat/e5-small-v2", "query: ")])
def test_real_encoders_equal_transformers(source, prefix):
    expected = reference(locate(source), [prefix + text for text in TEXTS])
    assert (load_encoder(source).vectors(TEXTS) * expected).sum(axis=1).min() > 0.993


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder(ENGLISH)
    texts = [*TEXTS, "Where is my cash?", "word " * 600]
    assert np.array_equal(encoder.vectors(texts), np.concatenate([encoder.vectors([text]) for text in texts]))


def test_a_long_text_is_read_in_windows_and_keeps_every_token_state():
    encoder = load_encoder(ENGLISH)
    short, half = encoder.tokenize(["Where is my card?", "one two three four " * 40])
    encoded, apart = (encoder.encode(each, [2, 6]) for each in ([half * 2, [], short], [half, [], short]))
    assert np.array_equal(encoded.pooled, apart.pooled)
    assert np.array_equal(encoded.states[0], np.tile(apart.states[0], (2, 1)))
    assert [each.shape for each in encoded.states] == [(320, 768), (0, 768), (5, 768)]


def test_another_architecture_gets_the_list_of_families(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(ModelError, match=r"a gpt2 model.*BERT, RoBERTa, XLM-R, DistilBERT and MPNet"):
        load_encoder(str(tmp_path))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["[SEP]", "don't", "Zürich", "中文", "x" * 120]), max_size=6))
def test_word_by_word_gives_the_tokenizers_own_ids(bank, words):
    encoder, text = bank.encoder, canonical(" ".join(words))
    assert encoder.tokenize([text]) == [encoder.tokenizer.encode(text, add_special_tokens=False).ids]


def test_a_new_build_replaces_the_outdated_one_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for key, weights in (("one", "a"), ("other", "a"), ("one", "bb")):
        (tmp_path / "model.safetensors").write_text(weights)
        built_once(TopScore, TopScore, key, tmp_path)
    assert len(list((tmp_path / "meant").iterdir())) == 2
    built_once(TopScore, lambda: pytest.fail("it was built again"), "one", tmp_path)
