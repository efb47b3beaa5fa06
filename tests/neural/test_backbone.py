"""The backbone beside transformers' own models, and beside its export."""

import shutil

import numpy as np
import pytest
import torch
import transformers

from meant.core.errors import ModelError
from meant.fitting.encoders import ENGLISH
from meant.fitting.encoders.hub import locate
from meant.neural.backbone import Backbone, _drop, to_numpy
from meant.neural.corpus import Corpus
from meant.neural.export import check_export, export_encoder

TEXTS = ["block my card", "what is the weather like in the north of Spain tomorrow morning", "hi", "pay 12 €"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "vocab_size": 30522}


@pytest.fixture(scope="module", params=["bert", "roberta", "mpnet", "distilbert"])
def tiny(request, tmp_path_factory):
    """A random model of each family, with the default encoder's tokenizer."""
    folder = tmp_path_factory.mktemp(request.param)
    torch.manual_seed(0)
    inner = {"hidden_dim" if request.param == "distilbert" else "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(request.param, initializer_range=0.2, **SIZES, **inner)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    shutil.copyfile(locate(ENGLISH) / "tokenizer.json", folder / "tokenizer.json")
    return str(folder), model


def test_computes_what_transformers_does_whatever_the_padding(tiny):
    folder, model = tiny
    backbone = Backbone.load(folder).eval()
    corpus = Corpus(backbone, TEXTS, 64)
    with torch.no_grad():
        expected = [model(torch.tensor([[101, *ids, 102]]))[0][0].mean(dim=0) for ids in corpus.sequences]
    np.testing.assert_allclose(to_numpy(corpus.map(backbone.vectors)), torch.stack(expected), atol=1e-4)


def test_frozen_layers_are_computed_once_and_give_the_same(tiny):
    backbone = Backbone.load(tiny[0], trained_layers=1).eval()
    expected = Corpus(backbone, TEXTS, 64, keep=False).map(backbone.vectors)
    corpus = Corpus(backbone, TEXTS, 64)
    backbone.blocks[0].register_forward_hook(lambda *_: pytest.fail("a frozen layer ran again"))
    torch.testing.assert_close(corpus.map(backbone.vectors), expected, atol=0.05, rtol=0)
    assert [block.expand.weight.requires_grad for block in backbone.blocks] == [False, False, True]


def test_exports_the_weights_as_tuned_and_blends_them_back(tiny):
    backbone = Backbone.load(tiny[0]).eval()
    pretrained = backbone.pretrained.layers[2].value.bias.copy()
    backbone.blocks[2].projections.bias.data += 1
    backbone.blend(0.25)
    np.testing.assert_allclose(backbone.checkpoint().layers[2].value.bias, pretrained + 0.75)
    encoder, corpus = export_encoder(backbone, TEXTS), Corpus(backbone, TEXTS, 64)
    expected = to_numpy(corpus.map(backbone.vectors))
    np.testing.assert_allclose(encoder.encode(corpus.sequences).pooled, expected, atol=0.25)


def test_an_export_that_differs_is_refused():
    original = torch.eye(4)
    check_export(original.numpy() + 0.01, original, "scores")
    for wrong in (original.numpy()[::-1], np.full((4, 4), np.nan)):
        with pytest.raises(ModelError, match="scores differ"):
            check_export(wrong, original, "scores")


def test_training_reads_only_so_many_tokens(tiny):
    assert Corpus(Backbone.load(tiny[0]), ["word " * 5000, "hi"], 16).take([0, 1]).mask.sum(
        dim=1
    ).tolist() == [18, 3]


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = _drop(torch.ones(20_000, 8), 0.1)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.1] * 8, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
