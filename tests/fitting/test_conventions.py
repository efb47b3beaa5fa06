"""Tiny encoders in every arrangement that sentence-transformers saves, against that library itself."""

import json
import string

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import pre_tokenizers

import meant
from meant.core.arrays import unit_rows
from meant.core.errors import ModelError
from meant.fitting.encoders import load_encoder
from meant.neural.backbone import Backbone, to_numpy
from meant.neural.corpus import Corpus

TEXTS = ["Where IS my Card?", "hi there", "Send 40 to Zoë", "X"]
WIDTH = 32


def bert(folder, lowercase=True):
    letters = [*string.ascii_letters, *string.digits, *"ë?:"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{each}" for each in letters)]
    vocabulary = {token: at for at, token in enumerate(tokens)}
    return save(folder, "bert", transformers.BertTokenizer(vocabulary, do_lower_case=lowercase))


def roberta(folder):
    merges = [("Ġ", letter) for letter in string.ascii_letters]
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *alphabet, *map("".join, merges)]
    vocabulary = {token: at for at, token in enumerate(tokens)}
    return save(folder, "roberta", transformers.RobertaTokenizer(vocabulary, merges))


def save(folder, family, tokenizer):
    torch.manual_seed(0)
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), initializer_range=0.2, max_position_embeddings=66, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.model_max_length = 64
    tokenizer.save_pretrained(folder)
    return folder


def stacked(folder, *after, prompt="", **pooling):
    layers = [modules.Transformer(str(folder)), modules.Pooling(WIDTH, **pooling), *after]
    prompts = {"prompts": {"ask": prompt}, "default_prompt_name": "ask"} if prompt else {}
    SentenceTransformer(modules=layers, device="cpu", **prompts).save(str(folder), create_model_card=False)
    return folder


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def assert_same_vectors(folder):
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS, normalize_embeddings=True)
    backbone = Backbone.load(str(folder)).eval()
    in_training = to_numpy(Corpus(backbone, TEXTS, 64).map(backbone.vectors))
    assert unit_rows(in_training) == pytest.approx(expected, abs=1e-4)
    encoder = load_encoder(str(folder))
    assert encoder.width == backbone.width == expected.shape[1]
    assert (encoder.vectors(TEXTS) * expected).sum(axis=1).min() > 0.999
    assert np.array_equal(encoder.vectors(["hi there", "hi Where"])[:1], encoder.vectors(["hi there"]))


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.mark.parametrize("lowercase", [True, False])
def test_the_tokenizers_settings_count_before_its_file(tmp_path, lowercase):
    change(stacked(bert(tmp_path, not lowercase)) / "tokenizer_config.json", do_lower_case=lowercase)
    assert_same_vectors(tmp_path)


@pytest.mark.parametrize("make", [lambda folder: bert(folder, lowercase=False), roberta])
def test_the_models_settings_can_ask_for_lower_case(tmp_path, make):
    change(stacked(make(tmp_path), prompt="Ask: ") / "sentence_bert_config.json", do_lower_case=True)
    assert_same_vectors(tmp_path)


@pytest.mark.parametrize(
    ("make", "prompt", "mode", "include_prompt"),
    [
        (bert, "question: ", "cls", True),
        (bert, "question: ", "cls", False),
        (bert, "question: ", "mean", False),
        (bert, "", "max", False),
        (roberta, "question: ", "mean", True),
        (roberta, "question: ", "max", False),
        (roberta, "question:\n", "mean", False),
    ],
)
def test_prompts_and_pooling(tmp_path, make, prompt, mode, include_prompt):
    assert_same_vectors(
        stacked(make(tmp_path), prompt=prompt, pooling_mode=mode, include_prompt=include_prompt)
    )


def test_the_older_form_of_pooling_settings(tmp_path):
    flags = {
        "word_embedding_dimension": WIDTH,
        "pooling_mode_cls_token": True,
        "pooling_mode_mean_tokens": False,
    }
    (stacked(bert(tmp_path)) / "1_Pooling" / "config.json").write_text(json.dumps(flags))
    assert_same_vectors(tmp_path)


def test_a_folders_name_adds_no_prompt(tmp_path):
    assert_same_vectors(bert(tmp_path / "run-e5-final"))


def test_dense_modules_are_run(tmp_path):
    after = [
        modules.Dense(WIDTH, 48),
        modules.Normalize(),
        modules.Dense(48, 48, bias=False, activation_function=torch.nn.ReLU(), use_residual=True),
        modules.Dense(48, 40, activation_function=torch.nn.Sigmoid(), use_residual=True),
        modules.Dense(40, 24, activation_function=None),
        modules.Normalize(),
    ]
    assert_same_vectors(stacked(bert(tmp_path), *after))


@pytest.mark.parametrize("method", ["fast", "finetune"])
def test_a_model_on_a_dense_module_trains_and_reloads(tmp_path, toy_rows, method):
    encoder = stacked(bert(tmp_path / "encoder"), modules.Dense(WIDTH, 24))
    model = meant.train(toy_rows, method=method, encoder=encoder)
    model.save(tmp_path / "model")
    loaded = meant.load(tmp_path / "model")
    assert loaded.embed(TEXTS).shape == (len(TEXTS), 24)
    assert loaded.predict("play some jazz") == model.predict("play some jazz")


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (modules.LayerNorm(WIDTH), "a LayerNorm module"),
        (modules.Dense(WIDTH, 8, activation_function=torch.nn.ELU()), "the activation ELU"),
        (modules.Dense(WIDTH, 8, module_input_name="token_embeddings"), "not for a text's vector"),
    ],
)
def test_a_module_that_cannot_be_run_is_rejected(tmp_path, module, message):
    with pytest.raises(ModelError, match=message):
        load_encoder(str(stacked(bert(tmp_path), module)))
