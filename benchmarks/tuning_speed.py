"""How long fine-tuning takes, beside transformers' Trainer and the SetFit package. Imports are not timed."""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.common import examples, parser, record
from meant.core.dataset import Dataset, Example
from meant.fitting.encoders import ENGLISH, load_encoder
from meant.fitting.encoders.hub import locate
from meant.methods.training import Recipe

_SETFIT_STEPS = 20


def _seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _sample(rows: list[Example], count: int) -> list[Example]:
    return random.Random(0).sample(rows, count)


def finetune(data: Path) -> dict[str, Any]:
    """One epoch of 2,000 rows. Our time includes the export and the calibration; the Trainer has neither."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

    rows = Dataset(_sample(examples(data, "banking77", "train"), 2000))
    dev, intents, folder = _sample(examples(data, "banking77", "dev"), 150), rows.intents, locate(ENGLISH)

    def with_trainer() -> None:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=len(intents))
        encoded = [{**tokenizer(row.text), "label": intents.index(row.intents[0])} for row in rows.examples]
        with tempfile.TemporaryDirectory() as output:
            arguments = TrainingArguments(output, num_train_epochs=1, save_strategy="no", disable_tqdm=True)
            Trainer(model, arguments, train_dataset=encoded, processing_class=tokenizer).train()

    recipe = Recipe.checked("finetune", {"epochs": 1})
    return {"ours": _seconds(lambda: recipe.train(rows, dev)), "theirs": _seconds(with_trainer)}


def setfit(data: Path) -> dict[str, Any]:
    """Ours runs in full. The package, at 20 iterations, runs a few steps, and the rest are extrapolated."""
    import datasets
    from setfit import SetFitModel, Trainer, TrainingArguments

    rows = Dataset(examples(data, "banking77", "train-10"))
    texts, labels = (
        [row.text for row in rows.examples],
        [rows.intents.index(row.intents[0]) for row in rows.examples],
    )
    model = SetFitModel.from_pretrained(str(locate(ENGLISH)))
    ends: list[float] = []
    with tempfile.TemporaryDirectory() as output:
        arguments = TrainingArguments(output, num_iterations=20, max_steps=_SETFIT_STEPS, save_strategy="no")
        trainer = Trainer(model, arguments, datasets.Dataset.from_dict({"text": texts, "label": labels}))
        trainer.st_trainer.add_callback(_step_clock(ends))
        trainer.train_embeddings(texts, labels)
    steps = 2 * 20 * len(texts) / arguments.embedding_batch_size
    theirs = (ends[-1] - ends[2]) / (len(ends) - 3) * steps
    return {"ours": _seconds(lambda: Recipe.checked("setfit").train(rows)), "theirs": theirs}


def _step_clock(ends: list[float]) -> Any:
    from transformers import TrainerCallback

    class Clock(TrainerCallback):
        def on_step_end(self, *_arguments: Any, **_options: Any) -> None:
            ends.append(time.perf_counter())

    return Clock()


def main() -> None:
    timings = {timing.__name__: timing for timing in (finetune, setfit)}
    arguments = parser(__doc__)
    arguments.add_argument("timing", choices=timings)
    given = arguments.parse_args()
    load_encoder(ENGLISH)  # built once for each machine, so not timed
    record("tuning_speed", given.timing, timings[given.timing](given.data))


if __name__ == "__main__":
    main()
