"""Trains a model again as before, with new labels, and compares the two on rows that neither has learned."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from random import Random

from meant.analysis.changes import Changes, compare_answers, compare_models
from meant.analysis.evaluation import Pair, answer_examples, found_intents, joined, predict_with_progress
from meant.analysis.overlap import trained_on
from meant.core.dataset import Dataset, Example
from meant.core.text import counted
from meant.methods.table import get_method
from meant.methods.training import Recipe
from meant.runtime.model import Model
from meant.traffic.labelling import value_slots
from meant.traffic.pool import collect, message_key

_LEARNED_SHARE = 0.95
_MIN_TEST_ROWS = 10
_FOLDS = 2
_MAX_TRAFFIC_TEXTS = 2_000
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Trial:
    """A retrained model, and how it differs from the old one."""

    model: Model
    changes: Changes | None
    """None where there are too few rows that neither model has learned."""
    basis: str
    """Which rows `changes` was measured on."""
    notes: list[str]


def is_training_data(model: Model, examples: Sequence[Example]) -> bool:
    """Whether the model learned these examples, and no intent besides. False if it cannot tell."""
    offered = Dataset([example for example in examples if example.split is None])
    seen = trained_on(model, [example.text for example in offered.examples])
    if seen is None or not len(seen) or seen.mean() < _LEARNED_SHARE:
        return False
    return set(model.intents) <= set(offered.intents)


def retrain(
    old: Model, data: Dataset, labels: Dataset, test: Sequence[Example], as_served: Callable[[Model], Model]
) -> Trial:
    """Trains on `data` and `labels`. `as_served` gives a model the options that it would answer under."""
    recipe = recipe_of(old)

    def train(added: Sequence[Example]) -> Model:
        return recipe.train(_combined(old, data, added), tag=old.summary.tag)

    new, before = train(labels.examples), as_served(old)
    # Dev rows set the threshold, so they flatter a model too.
    learned = {message_key(each.text) for each in (*data.examples, *labels.examples) if each.split != "test"}
    marked = [example for example in (*test, *data.examples) if example.split == "test"]
    offered = list({message_key(example.text): example for example in marked}.values()) if marked else test
    unseen = _unseen_by(old, offered, learned)
    if len(unseen) >= _MIN_TEST_ROWS:
        changes = compare_models(before, as_served(new), unseen)
        basis = f"Measured on {counted(len(unseen), 'labelled row')} that neither model was trained on."
        if len(unseen) < len(offered):
            basis += f" It leaves out {counted(len(offered) - len(unseen), 'row')} that one of them learned."
        return Trial(new, changes, basis, _notes(old, new, changes))

    fresh = _unseen_by(old, labels.examples, {message_key(example.text) for example in data.examples})
    advice = (
        "For a verdict on all of your traffic, start the server with --data FILE of other labelled texts."
    )
    if len(fresh) < _MIN_TEST_ROWS:
        basis = f"Fewer than {_MIN_TEST_ROWS} labelled rows are new to the old model. {advice}"
        return Trial(new, None, basis, _notes(old, new, None))
    changes = _cross_validated(before, fresh, labels.examples, lambda added: as_served(train(added)))
    basis = (
        f"Measured on your {counted(len(fresh), 'new label')}, each by a model that learned only the other "
        "half of them. They were picked because the old model is weak on them, so a gain is larger than "
        f"on other texts, and losses elsewhere do not show. {advice}"
    )
    return Trial(new, changes, basis, _notes(old, new, None))


def recipe_of(model: Model) -> Recipe:
    """The choices that a model was trained with. A share to reject that training chose is chosen again."""
    summary, reject = model.summary, model.decider.reject
    # A share that came from dev rows, or for a precision, cannot be found again from the examples.
    is_automatic = summary.reject_source in ("default", "examples")
    encoder = summary.encoder if get_method(summary.method).takes_encoder else None
    return Recipe.checked(
        summary.method, summary.settings, encoder, None if is_automatic else reject, summary.seed or 0
    )


def changed_answers(
    old: Model, new: Model, traffic: Iterable[str], labelled: Collection[str]
) -> tuple[int, list[dict[str, str | None]]]:
    """How many unlabelled texts were sampled, and those whose intent changes, the commonest first."""
    messages = collect(traffic, _MAX_TRAFFIC_TEXTS, seed=0).messages
    messages.sort(key=lambda message: -len(message.rows))
    texts = [message.text for message in messages if message_key(message.text) not in labelled]
    before, after = (
        [joined(found_intents(each)) for each in predict_with_progress(model, texts)] for model in (old, new)
    )
    rows = zip(texts, before, after, strict=True)
    return len(texts), [{"text": text, "old": one, "new": other} for text, one, other in rows if one != other]


def _combined(old: Model, data: Dataset, added: Sequence[Example]) -> Dataset:
    """The examples, where a label replaces a row with its text, under the old model's options for values."""
    relabelled = {message_key(example.text) for example in added}
    return replace(
        data,
        examples=[*(each for each in data.examples if message_key(each.text) not in relabelled), *added],
        lexicon=replace(data.lexicon, value_slots=value_slots(old) | data.lexicon.value_slots),
        locale=old.summary.locale or data.locale,
        timezone=old.summary.timezone or data.timezone,
    )


def _unseen_by(old: Model, examples: Sequence[Example], learned: Collection[str]) -> list[Example]:
    others = [replace(each, split=None) for each in examples if message_key(each.text) not in learned]
    seen = trained_on(old, [example.text for example in others])
    return others if seen is None else list(compress(others, ~seen))


def _cross_validated(
    old: Model,
    tested: Sequence[Example],
    labels: Sequence[Example],
    train: Callable[[Sequence[Example]], Model],
) -> Changes:
    """Deals each intent's rows out in turn, so that every fold has some of a new intent."""
    dealt = sorted(Random(0).sample(tested, len(tested)), key=lambda example: example.intents)
    after: list[Pair] = []
    for fold in (dealt[first::_FOLDS] for first in range(_FOLDS)):
        held_out = {message_key(example.text) for example in fold}
        model = train([each for each in labels if message_key(each.text) not in held_out])
        after += answer_examples(model, fold, None, False)
    before = answer_examples(old, [example for example, _ in after], None, False, "The old model")
    return compare_answers(before, after, bool(old.summary.slots))


def _notes(old: Model, new: Model, changes: Changes | None) -> list[str]:
    def named(names: Collection[str]) -> str:
        return ", ".join(sorted(names)[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")

    notes = []
    for noun, before, after in (
        ("intent", old.intents, new.intents),
        ("slot", old.summary.slots, new.summary.slots),
    ):
        if lost := set(before).difference(after):
            notes.append(f"It lacks {counted(len(lost), noun)} of the served model: {named(lost)}.")
    if (fewer := old.summary.examples - new.summary.examples) > 0:
        notes.append(
            f"It learned {counted(fewer, 'example')} fewer than the served model. Is a file missing?"
        )
    if added := set(new.intents).difference(old.intents):
        notes.append(
            f"It has {counted(len(added), 'new intent')}, which your bot must handle: {named(added)}."
        )
    if old.summary.seed is None:
        notes.append("The served model does not record its settings, so the new one has the defaults.")
    broken = changes.intents.broken if changes else []
    if count := sum(change.expected is None and change.new in added for change in broken):
        notes.append(
            f"A new intent answers {counted(count, 'row')} that the test data calls out of scope. "
            "They count as broken until you correct their labels."
        )
    return notes
