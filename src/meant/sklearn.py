"""The same model as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from meant.api.training import train
from meant.core.dataset import OUT_OF_SCOPE, Example
from meant.core.errors import DataError
from meant.data.cells import is_missing


class IntentClassifier(ClassifierMixin, BaseEstimator):
    """Classifies texts. The parameters are those of `meant.train`, and `model_` is the trained Model.

    `out_of_scope` is the label that stands for null, in `y` and in predictions. scikit-learn's metrics take
    no None among labels, so by default it is "out-of-scope" for text labels and -1 for numbers.
    """

    def __init__(
        self,
        method: str = "fast",
        encoder: str | None = None,
        reject: float | None = None,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        out_of_scope: Any = "auto",
    ) -> None:
        self.method = method
        self.encoder = encoder
        self.reject = reject
        self.seed = seed
        self.settings = settings
        self.out_of_scope = out_of_scope

    def fit(self, X: Any, y: Any) -> Self:
        check_consistent_length(X, y)
        labels = list(column_or_1d(np.asarray(y, dtype=object), warn=True))
        self.classes_ = np.unique([label for label in labels if not is_missing(label)])
        self.null_label_ = self._null_label(self.classes_)
        names = {label: str(label) for label in self.classes_.tolist() if label != self.null_label_}
        examples = [
            Example(text, None if is_missing(label) else names.get(label))
            for text, label in zip(_texts(X), labels, strict=True)
        ]
        self.model_ = train(
            examples,
            method=self.method,
            encoder=self.encoder,
            reject=self.reject,
            seed=self.seed,
            settings=self.settings,
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        choices = np.concatenate([self.classes_, [self.null_label_]])
        columns = self._columns()
        return choices[[columns.get(each.intent, -1) for each in self.model_.predict_many(_texts(X), top=1)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows sum to 1. If out of scope is one of `classes_`, it has what the intents leave over."""
        check_is_fitted(self)
        predictions = self.model_.predict_many(_texts(X), top=len(self.classes_))
        columns = self._columns()
        probabilities = np.zeros((len(predictions), len(self.classes_)))
        for row, prediction in zip(probabilities, predictions, strict=True):
            for entry in prediction.ranking:
                row[columns[entry.intent]] += entry.confidence
            if prediction.intent is None:
                row *= prediction.confidence
            row[self.classes_ == self.null_label_] += max(1 - row.sum(), 0)
        probabilities += 1e-9  # blank text ranks nothing
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _columns(self) -> dict[str | None, int]:
        return {str(label): column for column, label in enumerate(self.classes_.tolist())}

    def _null_label(self, classes: np.ndarray) -> Any:
        if self.out_of_scope != "auto":
            return self.out_of_scope
        if classes.dtype.kind not in "biuf":
            return OUT_OF_SCOPE
        return min(-1, int(classes.min(initial=0)) - 1)


def _texts(X: Any) -> list[str]:
    texts = np.asarray(X, dtype=object)
    if texts.ndim == 0 or texts.size != len(texts):
        raise DataError(f"X has the shape {texts.shape}. Give one column of texts.")
    return ["" if is_missing(text) else text for text in texts.ravel()]
