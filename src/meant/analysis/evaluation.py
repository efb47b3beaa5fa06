"""How well a model does on labelled examples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from meant.core.batches import batches
from meant.core.dataset import Example
from meant.core.metrics import Bin, Tally, calibration_error, reliability, share, tally
from meant.core.prediction import Prediction
from meant.core.progress import log, progress
from meant.core.text import counted
from meant.runtime.model import Model

_CONFUSIONS = 10

Pair = tuple[Example, Prediction]


@dataclass(frozen=True)
class Confusion:
    expected: str | None
    predicted: str | None
    count: int


@dataclass(frozen=True)
class SlotFigures:
    """On exact spans with the right name."""

    precision: float
    recall: float
    f1: float
    sentence_accuracy: float
    """The best intent and every slot are right."""
    per_slot: dict[str, Tally]


@dataclass(frozen=True)
class Evaluation:
    """Figures are shares from 0 to 1, or None where the data has no rows for them."""

    examples: int
    accuracy: float
    """Over all rows, with out of scope as one more answer. With several intents, all must match."""
    in_scope_accuracy: float | None
    """Over in-scope rows; a rejection is a mistake."""
    closed_set_accuracy: float | None
    """Over in-scope rows, by the top of the ranking: what `reject=0` would give."""
    macro_f1: float
    """Over the intents in the data or the answers, and out of scope if the data has any."""
    micro_f1: float
    """Over intents alone."""
    out_of_scope: Tally | None
    rejected: float | None
    """The share of in-scope rows that were turned away."""
    calibration_error: float | None
    reliability: list[Bin]
    per_intent: dict[str, Tally]
    confusions: list[Confusion]
    slots: SlotFigures | None
    questions: dict[str, float] | None
    """The accuracy on each question, where examples have `labels`."""
    share_read: float | None
    """Of all characters, where the model may stop early."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_examples(
    model: Model, examples: Sequence[Example], reject: float | None, early: bool
) -> Evaluation:
    return summarise(answer_examples(model, examples, reject, early), bool(model.summary.slots))


def answer_examples(
    model: Model, examples: Sequence[Example], reject: float | None, early: bool
) -> list[Pair]:
    """Pairs each row with its prediction. Where some rows are marked as test data, only those."""
    marked = [example for example in examples if example.split == "test"]
    if 0 < len(marked) < len(examples):
        log.info("Evaluating on the %s marked as test data.", counted(len(marked), "row"))
    examples = marked or examples
    if unknown := sorted({intent for each in examples for intent in each.intents}.difference(model.intents)):
        log.warning(
            "The model lacks %s of this data, such as %r.", counted(len(unknown), "intent"), unknown[0]
        )
    predictions: list[Prediction] = []
    with progress("Predicting", len(examples)) as advance:
        for texts in batches((example.text for example in examples), len):
            predictions += model.predict_many(texts, reject=reject, early=early)
            advance(len(texts))
    return list(zip(examples, predictions, strict=True))


def summarise(pairs: Sequence[Pair], with_slots: bool = False) -> Evaluation:
    answers = [(set(example.intents), set(found_intents(prediction))) for example, prediction in pairs]
    micro, per_intent = tally(
        ({(name,) for name in gold}, {(name,) for name in found}) for gold, found in answers
    )
    nulls = Counter((not gold, not found) for gold, found in answers)
    out_of_scope = Tally.of(
        nulls[True, True], nulls[True, True] + nulls[False, True], nulls[True, True] + nulls[True, False]
    )
    classes = [*per_intent.values(), *([out_of_scope] if out_of_scope.support else [])]
    in_scope = [pair for pair in pairs if pair[0].intents]
    ranked_first = [best_is_right(*pair) for pair in in_scope]
    bins = reliability([prediction.confidence for _, prediction in in_scope], ranked_first)
    mistakes = Counter((joined(gold), joined(found)) for gold, found in answers if gold != found)
    return Evaluation(
        examples=len(pairs),
        accuracy=1 - mistakes.total() / len(pairs),
        in_scope_accuracy=share(gold == found for gold, found in answers if gold),
        closed_set_accuracy=share(ranked_first),
        macro_f1=share(each.f1 for each in classes) or 0.0,
        micro_f1=micro.f1,
        out_of_scope=out_of_scope if out_of_scope.support else None,
        rejected=share(prediction.intent is None for _, prediction in in_scope),
        calibration_error=calibration_error(bins),
        reliability=bins,
        per_intent=per_intent,
        confusions=[Confusion(*names, count) for names, count in mistakes.most_common(_CONFUSIONS)],
        slots=_slot_figures(pairs) if with_slots and any(example.slots for example, _ in pairs) else None,
        questions=_question_accuracies(pairs),
        share_read=_share_read([prediction for _, prediction in pairs]),
    )


def found_intents(prediction: Prediction) -> list[str]:
    return [] if prediction.intent is None else prediction.intents or [prediction.intent]


def is_right(example: Example, prediction: Prediction) -> bool:
    return set(example.intents) == set(found_intents(prediction))


def joined(intents: Iterable[str]) -> str | None:
    return " + ".join(sorted(intents)) or None


def best_is_right(example: Example, prediction: Prediction) -> bool:
    return bool(prediction.ranking) and prediction.ranking[0].intent in example.intents


def _slot_figures(pairs: Sequence[Pair]) -> SlotFigures:
    def spans(slots: Sequence[Any]) -> set[tuple[Any, ...]]:
        return {(slot.name, slot.start, slot.end, slot.role) for slot in slots}

    def intent_is_right(example: Example, prediction: Prediction) -> bool:
        if len(example.intents) == 1 and prediction.intents is None:
            return best_is_right(example, prediction)
        return is_right(example, prediction)

    total, per_slot = tally((spans(example.slots), spans(prediction.slots)) for example, prediction in pairs)
    whole = sum(intent_is_right(*pair) and spans(pair[0].slots) == spans(pair[1].slots) for pair in pairs)
    return SlotFigures(total.precision, total.recall, total.f1, whole / len(pairs), per_slot)


def _question_accuracies(pairs: Sequence[Pair]) -> dict[str, float] | None:
    outcomes: dict[str, list[bool]] = {}
    for example, prediction in pairs:
        if example.labels and prediction.labels is not None:
            for question, value in example.labels.items():
                outcomes.setdefault(question, []).append(prediction.labels.get(question) == value)
    return {question: sum(right) / len(right) for question, right in outcomes.items()} or None


def _share_read(predictions: Sequence[Prediction]) -> float | None:
    stopping = [(each.read, len(each.text)) for each in predictions if each.read is not None and each.text]
    return sum(read for read, _ in stopping) / sum(length for _, length in stopping) if stopping else None
