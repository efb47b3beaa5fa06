import json
import subprocess
import sys

import numpy as np
import pytest

import meant
from meant.core.errors import ModelError, UsageError
from meant.fitting.encoders import ENGLISH
from meant.fitting.encoders.hub import locate
from meant.methods import nli
from meant.runtime.nli.cross_encoder import CrossEncoder

TOPICS = ["Business", "Sports", "cooking"]
TEXTS = [
    "The striker scored twice in the cup final",
    "Shares fell after the bank cut its profit forecast",
    "Simmer the onions in butter, then add the rice",
    "The match went to extra time, and both teams had chances to win it. " * 45,
]


def on_one_export(**options):
    """Few labels alone ask for a finer export, and a second one would double the time of these tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nli, "_MOST_ERROR_ALONE", nli._MOST_ERROR_GUIDED)
        return meant.train(method="nli", **options)


@pytest.fixture(scope="module")
def topics():
    return on_one_export(labels=TOPICS)


@pytest.fixture(scope="module")
def shortlisted(bank_file):
    return meant.train(method="nli", labels=bank_file.with_name("labels.yml"), settings={"shortlist": 3})


def assert_like_pipeline(model, folder, texts, within):
    from transformers import pipeline

    reference = pipeline("zero-shot-classification", model=str(folder), device="cpu")
    # A prediction's confidences also hold the chance that the text is out of scope.
    scores = model.predictor.score(texts, model.request())
    for text, probabilities in zip(texts, scores.probabilities, strict=True):
        expected = reference(text, TOPICS)
        found = dict(zip(model.intents, probabilities, strict=True))
        assert [found[label] for label in expected["labels"]] == pytest.approx(expected["scores"], abs=within)


def test_few_labels_score_as_in_transformers(topics):
    assert_like_pipeline(topics, locate(nli.DEFAULT_MODEL), TEXTS[:3], 0.08)  # on the coarser export
    assert [each.intent for each in topics.predict_many(TEXTS[:3])] == ["Sports", "Business", "cooking"]


@pytest.mark.parametrize(("family", "tokenizer"), [("bert", ENGLISH), ("bart", "FacebookAI/roberta-base")])
def test_another_architecture_and_class_order(tmp_path, monkeypatch, family, tokenizer):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

    torch.manual_seed(0)
    classes = {0: "not_entailment", 1: "NEUTRAL", 2: "ENTAILMENT"}
    sizes = {
        "bert": {
            "hidden_size": 24,
            "num_hidden_layers": 1,
            "intermediate_size": 16,
            "initializer_range": 0.7,
        },
        "bart": {"d_model": 16, "encoder_layers": 1, "decoder_layers": 2, "init_std": 0.5},
    }
    config = AutoConfig.for_model(
        family, **sizes[family], id2label=classes, label2id={name: at for at, name in classes.items()}
    )
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path / "tiny")
    AutoTokenizer.from_pretrained(tokenizer, model_max_length=512).save_pretrained(tmp_path / "tiny")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model = meant.train(method="nli", labels=TOPICS, encoder=tmp_path / "tiny", reject=0)
    assert_like_pipeline(model, tmp_path / "tiny", TEXTS, 0.02)
    assert model.summary.encoder == "tiny"


def test_a_long_text_says_how_far_it_was_read(topics):
    text = TEXTS[3].replace(" ", "   ")
    long, short = topics.predict_many([text, TEXTS[0]], intents=["Sports"])
    assert short.read is None
    tokens, _ = topics.predictor.cross_encoder.tokenizer.head(" ".join(text[: long.read].split()), 9999)
    assert 495 < len(tokens) < 512


def test_only_the_shortlist_is_read(shortlisted, monkeypatch):
    counts, logits = [], CrossEncoder.logits
    monkeypatch.setattr(
        CrossEncoder, "logits", lambda self, pairs: counts.append(len(pairs)) or logits(self, pairs)
    )
    prediction = shortlisted.predict("someone stole my card", top=8, reject=0)
    assert (prediction.intent, counts) == ("block_card", [3])
    assert sum(entry.confidence for entry in prediction.ranking) == pytest.approx(1, abs=1e-3)
    assert (
        shortlisted.predict("someone stole my card", intents=["change_pin"], reject=0).intent == "change_pin"
    )
    assert shortlisted.predict("qwrtp zxcvb").intent is None


def test_answers_do_not_depend_on_the_batch(shortlisted):
    texts = ["I lost my card", "what is my balance", "I lost my PIN", "\x00\ud800 [SEP] 👍", "are you open"]
    together = [each.confidence for each in shortlisted.predict_many(texts)]
    assert np.allclose(together, [shortlisted.predict(text).confidence for text in texts], atol=1e-4)


def test_the_saved_model_teaches_without_torch(shortlisted, tmp_path):
    shortlisted.save(tmp_path / "model")
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None); from meant.cli import main; main()"
    )
    texts = ["I lost my card", "what is my balance"]
    output = tmp_path / "out.jsonl"
    command = [sys.executable, "-c", script, "predict", tmp_path / "model", *texts, "--output", output]
    subprocess.run(command, check=True)
    written = [json.loads(line) for line in output.read_text().splitlines()]
    assert written == [each.to_dict() for each in shortlisted.predict_many(texts)]


def test_the_template_takes_a_name_in_words_or_a_description():
    labels = {"PlayMusic": "", "Sci/Tech": "", "card_lost": "", "x": "{braces}"}
    model = on_one_export(labels=labels, settings={"template": "On {}!"})
    assert model.predictor.hypotheses == ["On play music!", "On Sci/Tech!", "On card lost!", "On {braces}!"]
    with pytest.raises(UsageError, match="template"):
        meant.train(method="nli", labels=labels, settings={"template": "On it"})


def test_a_model_without_an_entailment_class_is_refused():
    with pytest.raises(ModelError, match="not an entailment model"):
        meant.train(method="nli", labels=TOPICS, encoder=ENGLISH)
