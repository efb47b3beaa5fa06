"""Saves small models with their answers: `python -m tests.runtime.save_models tests/runtime/saved/format-N`.

Run it with the code of each release that has a new format. A model that is there is never written again.
"""

import json
import string
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import BertConfig, BertForSequenceClassification, BertModel

import meant
from tests.llm.fake import FakeServer

TEXTS = [
    "fly to oslo",
    "so cancel my trip to rome at 3",
    "book a trip to lima",
    "how much is a room",
    "zzz",
    "Hm. Book a trip to paris. Bye.",
]
ACTIONS = {"book": "book a trip to", "cancel": "cancel my trip to", "price": "how much is a room in"}
CITIES = ["rome", "paris", "lima", "cairo", "quito", "delhi", "tokyo", "accra"]


def tiny_encoder(folder, network=BertModel, **config):
    letters = string.ascii_lowercase + string.digits
    words = sorted({word for text in (*ACTIONS.values(), *CITIES) for word in text.split()} - set(letters))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{each}" for each in letters), *words]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes, **config)
    network(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return folder


def row(intent, city, before="", after=""):
    start = len(f"{before}{ACTIONS[intent]} ")
    slots = [{"start": start, "end": start + len(city), "name": "city", "value": city.title()}]
    return {"text": f"{before}{ACTIONS[intent]} {city}{after}", "intent": intent, "slots": slots}


def recipes(scratch):
    """How to train each model. Together they hold every kind of part."""
    encoder = tiny_encoder(scratch / "tiny")
    classes = {0: "neutral", 1: "entailment"}
    entailing = tiny_encoder(
        scratch / "tiny-nli", BertForSequenceClassification, id2label=classes, initializer_range=0.5
    )
    few = [row(*each) for each in product(ACTIONS, CITIES)]
    openings, endings = (
        ["ok ", "so ", "now ", "hi ", "hey ", "um ", "well ", "please "],
        [f" at {hour}" for hour in range(8)],
    )
    spanned = [row(*each) for each in product(ACTIONS, CITIES, openings, endings)]
    many = [each | {"slots": []} for each in spanned]
    several = [*many[::64], {"text": "book a trip and cancel my trip", "intent": ["book", "cancel"]}]
    train = partial(meant.train, encoder=encoder)

    def tuned(method, rows=many[::13], **settings):
        return partial(train, rows, method=method, settings={"learning_rate": 0.01, "epochs": 12} | settings)

    def best():
        with patch("meant.fitting.slots.learning._WIDTH", 16):  # for a small folder
            return tuned("best", spanned[::13])()

    def nli():
        with patch("meant.fitting.encoders.choice.choose_source", lambda job: str(encoder)):  # for its guide
            return train(many[::64], method="nli", encoder=entailing, settings={"shortlist": 2})

    return {
        "slots": partial(train, few),
        "cascade": partial(train, many),
        "multi-label": partial(train, several),
        "tfidf": partial(meant.train, few, method="tfidf"),
        "embedding": partial(train, few, method="embedding"),
        "best": best,
        "joint": tuned("joint", spanned[::13]),
        "label-embedding": tuned("label-embedding", fusion="add"),
        "msp": tuned("msp", batch_size=16),
        "doc": tuned("doc", batch_size=16),
        "adb": tuned("adb", batch_size=16),
        "jumper": tuned("jumper", widths=2, filters=8, units=8, dropout=0.1),
        "nli": nli,
        "llm": partial(train, many[::64], method="llm", settings={"examples": 3}),
    }


if __name__ == "__main__":
    saved = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, FakeServer() as server:
        for name, recipe in recipes(Path(scratch)).items():
            if (saved / name).exists():
                continue
            model = recipe()
            model.save(saved / name)
            model.endpoint = server.url
            answers = model.predict_many(TEXTS) + model.predict_many(TEXTS[-1:], early=name == "slots")
            (saved / f"{name}.json").write_text(json.dumps([answer.to_dict() for answer in answers]) + "\n")
