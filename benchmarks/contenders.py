"""meant and its peers behind one small interface. Each imports only its own libraries, as its users would.

Rasa's Python, which is 3.10, also reads this file.
"""

import json
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_CORES = len(os.sched_getaffinity(0))

os.environ.update(RASA_TELEMETRY_ENABLED="false", HF_HUB_DISABLE_TELEMETRY="1")

Predict = Callable[[list[str]], list[Any]]


class Contender:
    ways: tuple[dict[str, Any], ...] = ({},)
    """Keywords for `load`. Each way is timed, and the best counts: one for a batch, and one for one text."""

    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        raise NotImplementedError

    def load(self, folder: Path) -> Predict:
        """A function from texts to each one's best label."""
        raise NotImplementedError


class SlowToTrain(Contender):
    def train(self, texts: list[str], labels: list[str], folder: Path, briefly: bool = False) -> None:
        """Trained `briefly`, a model predicts as fast as a finished one, but not as well."""
        raise NotImplementedError


def _encoder_folder() -> str:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    # Once downloaded it skips the hub, so that no timing holds a network request.
    needed = ("model.safetensors", "modules.json", "tokenizer.json")
    found = [try_to_load_from_cache(ENCODER, name) for name in needed]
    if all(isinstance(path, str) for path in found):
        return str(Path(found[0]).parent)
    return snapshot_download(ENCODER, allow_patterns=["*.json", "vocab.txt", "model.safetensors"])


def _logistic_head(vectors: Any, labels: list[str]) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=30, max_iter=1000).fit(vectors, labels)


class Meant(Contender):
    def __init__(self, method: str = "fast", **settings: Any) -> None:
        self.method, self.settings = method, settings

    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import meant

        rows = [{"text": text, "intent": label} for text, label in zip(texts, labels, strict=True)]
        meant.train(rows, method=self.method, settings=self.settings).save(folder)

    def load(self, folder: Path) -> Predict:
        import meant

        model = meant.load(folder)
        return lambda texts: [
            each.ranking[0].intent if each.ranking else None for each in model.predict_many(texts)
        ]


class SentenceTransformersLogistic(Contender):
    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        head = _logistic_head(self._encoder().encode(texts), labels)
        (folder / "head.pickle").write_bytes(pickle.dumps(head))

    def load(self, folder: Path) -> Predict:
        encoder, head = self._encoder(), pickle.loads((folder / "head.pickle").read_bytes())
        return lambda texts: head.classes_[head.predict_proba(encoder.encode(texts)).argmax(axis=1)].tolist()

    def _encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(_encoder_folder(), device="cpu")


class OpenVino(Contender):
    """ST+LR with the encoder tuned by hand, and the head as one matrix product."""

    ways = (
        {"streams": _CORES, "threads": _CORES, "fixed_shapes": False},
        {"streams": 1, "threads": _CORES, "fixed_shapes": True},
        {"streams": 1, "threads": 1, "fixed_shapes": True},
    )

    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import numpy as np

        from benchmarks.openvino_int8 import Int8Encoder, quantize

        quantize(Path(_encoder_folder()), texts, folder)
        head = _logistic_head(Int8Encoder(folder, **self.ways[0])(texts), labels)
        np.savez(folder / "head.npz", head.coef_.T.astype("f4"), head.intercept_, head.classes_)

    def load(self, folder: Path, **way: Any) -> Predict:
        import numpy as np

        from benchmarks.openvino_int8 import Int8Encoder

        encoder = Int8Encoder(folder, **(way or self.ways[0]))
        weights, bias, classes = np.load(folder / "head.npz").values()

        def predict(texts: list[str]) -> list[Any]:
            scores = encoder(texts) @ weights + bias
            best = scores.argmax(axis=1) if len(classes) > 2 else (scores[:, 0] > 0).astype(int)
            return classes[best].tolist()

        return predict


class SetFit(SlowToTrain):
    def train(self, texts: list[str], labels: list[str], folder: Path, briefly: bool = False) -> None:
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        model = SetFitModel.from_pretrained(_encoder_folder())
        arguments = TrainingArguments(
            str(folder / "checkpoints"),
            num_iterations=20,
            max_steps=2 if briefly else -1,
            save_strategy="no",
            report_to="none",
        )
        Trainer(model, arguments, Dataset.from_dict({"text": texts, "label": labels})).train()
        model.save_pretrained(folder)

    def load(self, folder: Path) -> Predict:
        from setfit import SetFitModel

        model = SetFitModel.from_pretrained(str(folder))
        return lambda texts: list(model.predict(texts))


class AutoIntent(SlowToTrain):
    """The preset `classic-light`, on the same encoder as the others, refitted on all rows."""

    def train(self, texts: list[str], labels: list[str], folder: Path, briefly: bool = False) -> None:
        from autointent import Dataset, Pipeline
        from autointent.configs import HPOConfig, LoggingConfig, SentenceTransformerEmbeddingConfig

        names = sorted(set(labels))
        (folder / "labels.json").write_text(json.dumps(names))
        rows = [
            {"utterance": text, "label": names.index(label)}
            for text, label in zip(texts, labels, strict=True)
        ]
        if briefly:
            nodes = (("scoring", "scoring_f1", "linear"), ("decision", "decision_accuracy", "argmax"))
            pipeline = Pipeline.from_search_space(
                [
                    {"node_type": node, "target_metric": metric, "search_space": [{"module_name": module}]}
                    for node, metric, module in nodes
                ]
            )
            pipeline.set_config(HPOConfig(n_trials=1))
        else:
            pipeline = Pipeline.from_preset("classic-light")
        pipeline.set_config(SentenceTransformerEmbeddingConfig(model_name=ENCODER, device="cpu"))
        pipeline.set_config(LoggingConfig(project_dir=folder / "runs"))
        # Its search leans on a cache of vectors, which must start empty and must not serve predictions.
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        pipeline.fit(Dataset.from_dict({"train": rows}), refit_after=True)
        pipeline.dump(folder / "pipeline")
        for path in (folder / "pipeline").rglob("*.json"):
            path.write_text(path.read_text().replace('"use_cache": true', '"use_cache": false'))

    def load(self, folder: Path) -> Predict:
        os.environ["HF_HUB_OFFLINE"] = "1"  # training has fetched the encoder
        from autointent import Pipeline

        pipeline, names = Pipeline.load(folder / "pipeline"), json.loads((folder / "labels.json").read_text())
        return lambda texts: [None if best is None else names[best] for best in pipeline.predict(texts)]


class Rasa(SlowToTrain):
    """Its default pipeline, less the parts for entities, responses and fallback."""

    def train(self, texts: list[str], labels: list[str], folder: Path, briefly: bool = False) -> None:
        os.environ["RASA_MAX_CACHE_SIZE"] = "0"  # or it would reuse an earlier training
        from rasa.model_training import train_nlu

        pipeline = [
            {"name": "WhitespaceTokenizer"},
            {"name": "LexicalSyntacticFeaturizer"},
            {"name": "CountVectorsFeaturizer"},
            {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
            {
                "name": "DIETClassifier",
                "epochs": 1 if briefly else 100,
                "constrain_similarities": True,
                "entity_recognition": False,
                "random_seed": 1,
            },
        ]
        config = {"recipe": "default.v1", "assistant_id": "benchmark", "language": "en", "pipeline": pipeline}
        rows = [{"text": text, "intent": label} for text, label in zip(texts, labels, strict=True)]
        (folder / "config.yml").write_text(json.dumps(config))
        (folder / "nlu.json").write_text(json.dumps({"rasa_nlu_data": {"common_examples": rows}}))
        train_nlu(str(folder / "config.yml"), str(folder / "nlu.json"), str(folder), "model")

    def load(self, folder: Path) -> Predict:
        import asyncio

        from rasa.core.agent import Agent
        from rasa.utils.log_utils import configure_structlog

        configure_structlog()  # as its command does; otherwise every text is logged
        agent, loop = Agent.load(folder / "model.tar.gz"), asyncio.new_event_loop()
        # It has no call for a batch.
        return lambda texts: [
            loop.run_until_complete(agent.parse_message(text))["intent"]["name"] for text in texts
        ]


class FastText(Contender):
    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import random

        import fasttext

        lines = [f"__label__{label} {self._plain(text)}\n" for text, label in zip(texts, labels, strict=True)]
        random.Random(0).shuffle(lines)
        (folder / "train.txt").write_text("".join(lines))
        model = fasttext.train_supervised(
            str(folder / "train.txt"),
            epoch=50,
            lr=0.5,
            wordNgrams=2,
            minn=3,
            maxn=5,
            bucket=200_000,
            thread=2,
            verbose=0,
        )
        model.save_model(str(folder / "model.bin"))

    def load(self, folder: Path) -> Predict:
        import fasttext

        model = fasttext.load_model(str(folder / "model.bin"))
        return lambda texts: [
            best[0].removeprefix("__label__") if best else None
            for best in model.predict([self._plain(text) for text in texts])[0]
        ]

    def _plain(self, text: str) -> str:
        return " ".join(text.lower().replace("?", " ?").replace(".", " .").replace(",", " ,").split())


CONTENDERS: dict[str, Contender] = {
    "fast": Meant(),
    "tfidf": Meant("tfidf"),
    "embedding": Meant("embedding"),
    "ST+LR": SentenceTransformersLogistic(),
    "OpenVINO": OpenVino(),
    "SetFit": SetFit(),
    "AutoIntent": AutoIntent(),
    "Rasa": Rasa(),
    "fastText": FastText(),
}
