"""The texts that fill a template's slots."""

import string
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from random import Random
from time import process_time

from meant.core.dataset import Dataset
from meant.core.errors import DataError
from meant.data.built_in import sample_texts
from meant.data.columns import plain_name
from meant.data.templates.expansion import Template
from meant.data.templates.syntax import Slot

_MATCHES_A_PATTERN = 5
_USUAL_LENGTH = 6
_LONGEST_MATCH = 40
_SECONDS_A_PATTERN = 2


class SlotValues:
    """A slot takes its lookup's spellings, the texts that examples mark, and samples of its built-in type.

    Failing those it takes made-up matches of its patterns.
    """

    def __init__(self, dataset: Dataset, types: Mapping[str, str], on_missing: Callable[[str], None]) -> None:
        """`types` has the built-in type of an entity. `on_missing` gets the place of a slot with no value."""
        self._dataset, self._types, self._on_missing = dataset, types, on_missing
        self._known: dict[str, list[str]] = {}
        self._marked = defaultdict(list)
        for example in dataset.examples:
            for span in example.slots if example.split is None else ():
                self._marked[span.entity or span.name].append(example.text[span.start : span.end])

    def __call__(self, slot: Slot, template: Template) -> list[str]:
        name = slot.entity or slot.name
        if name not in self._known:
            self._known[name] = self._texts(name) or self._texts(slot.name) or self._stand_in(slot, template)
        return self._known[name]

    def _texts(self, name: str) -> list[str]:
        lexicon, texts = self._dataset.lexicon, list(self._marked[name])
        if lookup := lexicon.lookups.get(name):
            for value, others in lookup.values.items():
                texts += [value, *others] if lookup.matches_canonical else others
        type_ = self._types.get(name) or lexicon.kinds.get(name) or lexicon.value_slots.get(name)
        if not (lookup and lookup.closed):
            texts += sample_texts(type_, self._dataset.locale)
        if not texts:
            texts = [text for pattern in lexicon.patterns.get(name, [])[:5] for text in _matches(pattern)]
        return list(dict.fromkeys(filter(None, map(str.strip, texts))))

    def _stand_in(self, slot: Slot, template: Template) -> list[str]:
        if not template.foreign:
            raise DataError(
                f"{template.place}: the slot {slot.name!r} has no values. Give {slot.entity or slot.name!r} "
                "a lookup, a pattern or a kind, or mark it in an example."
            )
        self._on_missing(template.place)
        return [plain_name(slot.name) or slot.name, *sample_texts("free text", self._dataset.locale)]


def _matches(pattern: str) -> list[str]:
    """Grows texts a character at a time, as long as the pattern could still match them."""
    import regex

    compiled, random = regex.compile(pattern), Random(pattern)
    usual = string.digits + string.ascii_lowercase + string.ascii_uppercase * ("(?i)" not in pattern)
    others = list(dict.fromkeys(pattern + " -"))

    deadline = process_time() + _SECONDS_A_PATTERN

    def fits(text: str, partial: bool = True) -> bool:
        return bool(compiled.fullmatch(text, partial=partial, timeout=max(deadline - process_time(), 0)))

    found = []
    with suppress(TimeoutError):
        for _ in range(_MATCHES_A_PATTERN):
            text = match = ""
            while len(match) < _USUAL_LENGTH and len(text) < _LONGEST_MATCH:
                longer = (text + char for char in random.sample(usual, len(usual)) + others)
                if not (text := next(filter(fits, longer), "")):
                    break
                match = text if fits(text, partial=False) else match
            found.append(match)
    return found
