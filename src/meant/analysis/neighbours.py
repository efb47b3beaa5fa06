"""Examples as vectors: the nearest to a text, and a flat map of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from meant.core.arrays import Floats
from meant.core.dataset import Example
from meant.core.errors import DataError
from meant.core.repeats import group_repeats
from meant.core.text import canonical, is_blank
from meant.runtime.model import Model

_MAP_DIMENSIONS = 50


@dataclass(frozen=True)
class Neighbour:
    text: str
    intent: str | list[str] | None
    similarity: float
    """The cosine of the two texts' vectors."""


def spelling_vectorizer() -> Any:
    """TF-IDF on character n-grams, which stands in for the vectors of a model that has no encoder."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32)


class Neighbours:
    """Compares by the model's own sentence encoder, or by spelling where it has none."""

    def __init__(self, model: Model, examples: Sequence[Example]) -> None:
        groups = group_repeats(example for example in examples if not is_blank(example.text))
        self.examples = [each for group in groups for each in {row.intent: row for row in group}.values()]
        if not self.examples:
            raise DataError("Every text of the data is blank. Give examples with text.")
        texts = [canonical(example.text) for example in self.examples]
        self._vectorize: Callable[[Sequence[str]], Any]
        if encoder := model.encoder:
            self._vectorize = lambda texts: encoder.read(texts).vectors
            self._vectors: Any = encoder.vectors(texts)
        else:
            spelling = spelling_vectorizer()
            self._vectorize = lambda texts: spelling.transform(texts).toarray()
            self._vectors = spelling.fit_transform(texts)

    @classmethod
    def among_training(cls, model: Model, examples: Sequence[Example]) -> Self:
        """Rows marked as held out taught the model nothing, so they count only if there are no others."""
        return cls(model, [example for example in examples if example.split is None] or examples)

    def nearest(self, text: str, count: int) -> list[Neighbour]:
        similarities = self._vectors @ self._vectorize([canonical(text)])[0]
        found = []
        for row in np.argsort(-similarities, kind="stable")[:count]:
            example = self.examples[row]
            intent = list(example.intent) if isinstance(example.intent, tuple) else example.intent
            found.append(Neighbour(example.text, intent, round(float(similarities[row]), 4)))
        return found

    def flattened(self) -> Floats:
        """Two coordinates for each of `examples`, by t-SNE. Neighbours stay near; long gaps mean little."""
        from sklearn.manifold import TSNE
        from sklearn.utils.extmath import randomized_svd

        rows = len(self.examples)
        if rows < 4:
            return np.eye(rows, 2)
        directions, strengths, _ = randomized_svd(self._vectors, _MAP_DIMENSIONS, random_state=0)
        layout = TSNE(perplexity=min(20, rows / 4), max_iter=500, init="pca", random_state=0)
        return np.nan_to_num(layout.fit_transform(directions * strengths))
