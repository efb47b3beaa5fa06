"""A model folder as MLflow's generic Python model, with no pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from meant.core.errors import DataError
from meant.runtime.model import Model, load_model


@dataclass
class PythonFunction:
    model: Model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        """Takes a text, a list of them, or a table with one column or one named `text`."""
        if hasattr(model_input, "keys") and getattr(model_input, "ndim", 2) == 2:
            columns = list(model_input)
            if "text" not in columns and len(columns) != 1:
                raise DataError(f"The table has the columns {columns}. Name the one to classify text.")
            model_input = model_input["text" if "text" in columns else columns[0]]
        texts = [model_input] if isinstance(model_input, str) else list(model_input)
        return [prediction.to_dict() for prediction in self.model.predict_many(texts)]


def _load_pyfunc(path: str) -> PythonFunction:
    """MLflow calls this by name."""
    return PythonFunction(load_model(Path(path)))
