"""meant and its peers behind one small interface. Each imports only its own libraries, as its users would."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Predict = Callable[[list[str]], list[Any]]


class Contender(Protocol):
    def train(self, texts: list[str], labels: list[str], folder: Path) -> None: ...

    def load(self, folder: Path) -> Predict:
        """A function from texts to each one's best label."""


class Meant:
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


class SentenceTransformersLogistic:
    def train(self, texts: list[str], labels: list[str], folder: Path) -> None:
        from sklearn.linear_model import LogisticRegression

        head = LogisticRegression(C=30, max_iter=1000).fit(self._encoder().encode(texts), labels)
        (folder / "head.pickle").write_bytes(pickle.dumps(head))

    def load(self, folder: Path) -> Predict:
        encoder, head = self._encoder(), pickle.loads((folder / "head.pickle").read_bytes())
        return lambda texts: head.classes_[head.predict_proba(encoder.encode(texts)).argmax(axis=1)].tolist()

    def _encoder(self) -> Any:
        from huggingface_hub import try_to_load_from_cache
        from sentence_transformers import SentenceTransformer

        # Once downloaded it skips the hub, so that no timing holds a network request.
        cached = isinstance(try_to_load_from_cache(ENCODER, "model.safetensors"), str)
        return SentenceTransformer(ENCODER, device="cpu", local_files_only=cached)


class FastText:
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
    "fastText": FastText(),
}
