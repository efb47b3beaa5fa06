"""How well a model does on labelled examples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from meant.analysis.slot_figures import SlotFigures, slot_figures
from meant.core.batches import batches
from meant.core.context import NO_CONTEXT
from meant.core.dataset import Example
from meant.core.metrics import Bin, Tally, calibration_error, reliability, share, tally
from meant.core.prediction import Prediction
from meant.core.progress import log, progress
from meant.core.text import counted
from meant.runtime.inputs import Input
from meant.runtime.model import Model
from meant.runtime.slots.parsing import ValueParser

if TYPE_CHECKING:
    from meant.analysis.changes import Changes

NULL_INTENT = "null (out-of-scope)"
"""How a null answer is shown where it may stand beside an intent that is named `out_of_scope`."""

_CONFUSIONS = 10

Pair = tuple[Example, Prediction]


@dataclass(frozen=True)
class Confusion:
    expected: str | None
    predicted: str | None
    count: int


@dataclass(frozen=True)
class Evaluation:
    """Figures are shares from 0 to 1, or None where the data has no rows for them."""

    examples: int
    accuracy: float
    """Over all rows, with out of scope as one more answer. With several intents, all must match."""
    in_scope_accuracy: float | None
    """Over in-scope rows; a rejection is a mistake."""
    closed_set_accuracy: float | None
    """Over in-scope rows only: how often the top of the ranking is right, whether rejected or not."""
    macro_f1: float
    """Over the intents in the data or the answers, and out of scope if the data has any."""
    micro_f1: float
    """Over intents alone."""
    out_of_scope: Tally | None
    rejected: float | None
    """The share of in-scope rows that were rejected."""
    calibration_error: float | None
    """Over all answers given, where an answer to an out-of-scope row is a wrong one."""
    reliability: list[Bin]
    per_intent: dict[str, Tally]
    confusions: list[Confusion]
    slots: SlotFigures | None
    questions: dict[str, float] | None
    """The accuracy on each question, where examples have `labels`."""
    share_read: float | None
    """Of all characters, where the model may stop early."""
    trained_on: int | None = None
    """How many of the rows are training examples. None if the model cannot tell."""
    against: "Changes | None" = None
    """What differs from an earlier model, where one was given."""
    failures: list[str] = field(default_factory=list)
    """Why the model does not pass the gates that were asked for. Empty if it does."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_examples(
    model: Model, examples: Sequence[Example], reject: float | None, early: bool
) -> Evaluation:
    return summarise(answer_examples(model, examples, reject, early), bool(model.summary.slots))


def answer_examples(
    model: Model, examples: Sequence[Example], reject: float | None, early: bool, called: str = "The model"
) -> list[Pair]:
    """Pairs each row with its prediction. Where some rows are marked as test data, only those."""
    marked = [example for example in examples if example.split == "test"]
    if 0 < len(marked) < len(examples):
        log.info("Evaluating on the %s marked as test data.", counted(len(marked), "row"))
    examples = marked or examples
    if unknown := sorted({intent for each in examples for intent in each.intents}.difference(model.intents)):
        log.warning(
            "%s lacks %s of this data, such as %r.", called, counted(len(unknown), "intent"), unknown[0]
        )
    inputs = [_input(example, model) for example in examples]
    predictions = predict_with_progress(model, inputs, reject, early)
    # A value slot needs no annotation, so finding one is no mistake unless this data marks that slot.
    unmarked = {name for parser in model.parts(ValueParser) for name in parser.value_slots}
    unmarked -= {span.name for example in examples for span in example.slots}
    for prediction in predictions if unmarked else ():
        prediction.slots = [slot for slot in prediction.slots if slot.name not in unmarked]
    return list(zip(examples, predictions, strict=True))


def predict_with_progress(
    model: Model, inputs: Sequence[Input], reject: float | None = None, early: bool = False
) -> list[Prediction]:
    predictions: list[Prediction] = []
    with progress("Predicting", len(inputs)) as advance:
        for batch in batches(inputs, lambda each: len(each if isinstance(each, str) else each["text"])):
            predictions += model.predict_many(batch, reject=reject, early=early)
            advance(len(batch))
    return predictions


def _input(example: Example, model: Model) -> Input:
    """The text with its context, less any slots and intents that this model lacks and would refuse."""
    context = example.context
    if context == NO_CONTEXT:
        return example.text

    def known(names: Sequence[str] | None, own: Sequence[str]) -> tuple[str, ...] | None:
        return tuple(name for name in names or () if name in own) or None

    slots, intents = known(context.expected_slots, model.summary.slots), known(context.intents, model.intents)
    return {"text": example.text, "context": replace(context, expected_slots=slots, intents=intents)}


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
    given = [pair for pair in pairs if pair[1].intent is not None]
    bins = reliability([each.confidence for _, each in given], [best_is_right(*pair) for pair in given])
    has_slots = with_slots and any(example.slots for example, _ in pairs)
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
        slots=slot_figures(pairs, [intent_is_right(*pair) for pair in pairs]) if has_slots else None,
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


def intent_is_right(example: Example, prediction: Prediction) -> bool:
    """The intent's part in a whole sentence being right. As in the papers, a rejection is no mistake."""
    if len(example.intents) == 1 and prediction.intents is None:
        return best_is_right(example, prediction)
    return is_right(example, prediction)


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
