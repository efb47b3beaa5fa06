"""Saves small models of the current format, with their answers: `python -m tests.runtime.save_models`.

Run it once for each new format version. The folders of a released version are never written again.
"""

import json
import string
import tempfile
from itertools import product
from pathlib import Path

import torch
from transformers import BertConfig, BertModel

import meant
from meant.runtime.storage.folder import FORMAT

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


def tiny_encoder(folder):
    letters = string.ascii_lowercase + string.digits
    words = sorted({word for text in (*ACTIONS.values(), *CITIES) for word in text.split()} - set(letters))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{each}" for each in letters), *words]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)).save_pretrained(
        folder
    )
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return folder


def row(intent, city, before="", after=""):
    start = len(f"{before}{ACTIONS[intent]} ")
    slots = [{"start": start, "end": start + len(city), "name": "city", "value": city.title()}]
    return {"text": f"{before}{ACTIONS[intent]} {city}{after}", "intent": intent, "slots": slots}


def models(encoder):
    few = [row(*each) for each in product(ACTIONS, CITIES)]
    openings, endings = (
        ["ok ", "so ", "now ", "hi ", "hey ", "um ", "well ", "please "],
        [f" at {hour}" for hour in range(8)],
    )
    many = [row(*each) | {"slots": []} for each in product(ACTIONS, CITIES, openings, endings)]
    several = [*many[::64], {"text": "book a trip and cancel my trip", "intent": ["book", "cancel"]}]
    return {
        "slots": meant.train(few, encoder=encoder),
        "cascade": meant.train(many, encoder=encoder),
        "multi-label": meant.train(several, encoder=encoder),
        "tfidf": meant.train(few, method="tfidf"),
        "embedding": meant.train(few, method="embedding", encoder=encoder),
    }


if __name__ == "__main__":
    saved = Path(__file__).parent / "saved" / f"format-{FORMAT}"
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in models(tiny_encoder(Path(scratch, "tiny"))).items():
            model.save(saved / name)
            answers = model.predict_many(TEXTS) + model.predict_many(TEXTS[-1:], early=name == "slots")
            (saved / f"{name}.json").write_text(json.dumps([answer.to_dict() for answer in answers]) + "\n")
