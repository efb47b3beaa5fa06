"""A labelling session: the texts and groups that are offered, and the decisions on them, as plain values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from meant.core.dataset import Example, Span
from meant.core.errors import UsageError
from meant.core.prediction import Prediction
from meant.data.records import record_of
from meant.runtime.model import Model
from meant.runtime.slots.parsing import ValueParser
from meant.traffic.discovery import discover_groups
from meant.traffic.label_file import LabelFile, next_version
from meant.traffic.pool import message_key
from meant.traffic.reading import read_traffic
from meant.traffic.review import Pick, pick_texts

BATCH_SIZE = 50
_ALTERNATIVES = 5
_MAX_GROUPS, _MAX_TEXTS_A_GROUP = 200, 500


class Labelling:
    """Texts that already have a label are never offered, so a test row cannot become a training row."""

    def __init__(self, traffic: Sequence[Path], file: LabelFile | None, labelled: Iterable[str]) -> None:
        self.file, self._traffic = file, list(traffic)
        self._labelled_elsewhere = set(map(message_key, labelled))
        self._skipped: frozenset[str] = frozenset()
        self._skipped_version = 0
        self._inbox: tuple[str, dict[str, Any]] | None = None
        self._groups: tuple[str, dict[str, Any]] | None = None

    def version(self) -> int:
        """Rises whenever `decisions` changes."""
        if self.file:
            self.file.dataset()
        return max(self._skipped_version, self.file.version if self.file else 0)

    def decisions(self) -> dict[str, Any]:
        return {
            "version": self.version(),
            "rows": [record_of(example) | {"key": key} for key, example in self._saved()],
            "skipped": sorted(self._skipped),
        }

    def decide(self, save: Sequence[Example], skip: Sequence[str], remove: Sequence[str]) -> None:
        """`remove` takes back a label or a skip. A skip is no data, and lasts as long as the session."""
        for example in save:
            _check(example)
        if self.file:
            self.file.change(save, remove)
        skipped = self._skipped.union(map(message_key, skip)).difference(map(message_key, remove))
        if skipped != self._skipped:
            self._skipped, self._skipped_version = skipped, next_version(self.version())

    def inbox(self, model: Model) -> dict[str, Any]:
        """A batch of texts to label. It stays the same until all are decided, or the model changes."""
        decided = self._skipped.union(key for key, _ in self._saved())
        model_id, batch = self._inbox or ("", {})
        if model_id != model.id or all(pick["key"] in decided for pick in batch["picks"]):
            review = pick_texts(model, self._texts_without(decided), BATCH_SIZE)
            batch = {
                "picks": _offered(model, review.picks),
                "rows": review.rows,
                "slots": sorted(set(model.summary.slots) - value_slots(model).keys()),
                "multi_label": model.decider.multi_label,
            }
            self._inbox = model.id, batch
        return batch

    def groups(self, model: Model) -> dict[str, Any]:
        """The candidate intents. They stay the same until the model changes."""
        if not self._groups or self._groups[0] != model.id:
            # Texts that were labelled out of scope are just what a new intent may be made of.
            served = (key for key, example in self._saved() if example.intents)
            found = discover_groups(self._texts_without(served), model)
            groups = [
                {name: getattr(group, name) for name in ("name", "size", "keywords", "nearest_intent")}
                | {"texts": [_keyed(text) for text in group.texts[:_MAX_TEXTS_A_GROUP]]}
                for group in found.groups[:_MAX_GROUPS]
            ]
            self._groups = model.id, {"groups": groups, "rows": found.rows}
        return self._groups[1]

    def _saved(self) -> list[tuple[str, Example]]:
        return self.file.labelled() if self.file else []

    def _texts_without(self, keys: Iterable[str]) -> Iterator[str]:
        """The traffic as it is now. Texts that are left out become blank, and so still count as rows."""
        left_out = self._labelled_elsewhere.union(keys)
        return ("" if message_key(text) in left_out else text for text in read_traffic(self._traffic))


def value_slots(model: Model) -> dict[str, str]:
    """The kind of each slot that is found with no examples, and so is never marked in one."""
    return {name: part.kinds[name] for part in model.parts(ValueParser) for name in part.value_slots}


def with_found_slots(model: Model, example: Example) -> Example:
    """Marks what the model finds under the example's intent. A bare text would teach that it has no slot."""
    if not (model.summary.slots and example.intents and set(example.intents) <= set(model.intents)):
        return example
    if model.predictor.remote:
        return example
    found = model.predict(example.text, reject=0, intents=example.intents)
    return replace(example, slots=_spans(model, found))


def _spans(model: Model, prediction: Prediction) -> tuple[Span, ...]:
    unmarked = value_slots(model)
    return tuple(
        Span(slot.start, slot.end, slot.name, entity=slot.entity, role=slot.role, group=slot.group)
        for slot in prediction.slots
        if slot.name not in unmarked
    )


def _offered(model: Model, picks: Sequence[Pick]) -> list[dict[str, Any]]:
    """A rejected text comes with the slots of its closest intent, in case that is the right one."""
    texts = [pick.text for pick in picks]
    answers = forced = [pick.prediction for pick in picks]
    if not model.predictor.remote:
        answers, forced = model.predict_many(texts, top=_ALTERNATIVES), model.predict_many(texts, reject=0)
    return [
        _keyed(pick.text)
        | {
            "intent": answer.intents or answer.intent,
            "ranking": [each.to_dict() for each in answer.ranking],
            "negated": answer.negated,
            "slots": record_of(Example(pick.text, None, _spans(model, closest))).get("slots", []),
            "count": len(pick.rows),
        }
        for pick, answer, closest in zip(picks, answers, forced, strict=True)
    ]


def _keyed(text: str) -> dict[str, Any]:
    return {"key": message_key(text), "text": text}


def _check(example: Example) -> None:
    """Refuses what would make the file fail to train."""
    if not message_key(example.text):
        raise UsageError("A text has no words. Only a text with words can be saved.")
    names = [*example.intents, *(span.name for span in example.slots)]
    if not all(name.strip() and name.isprintable() for name in names):
        raise UsageError(
            "The name of an intent or a slot is empty, or has a control character. Give another."
        )
    if not all(span.lies_in(example.text) for span in example.slots):
        raise UsageError("A slot lies outside its text. Its offsets count code points.")
    if any(one.end > other.start for one, other in pairwise(example.slots)):
        raise UsageError("Two slots overlap. Mark each word once.")
