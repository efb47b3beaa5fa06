"""What every method does about slots, beside its own tagger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from meant.core.context import check_locale
from meant.core.dataset import Dataset
from meant.core.errors import UsageError
from meant.fitting.job import Job
from meant.methods.method import Ability, Method
from meant.runtime.deciding.refiner import Refiner
from meant.runtime.model import Model
from meant.runtime.slots.parsing import ValueParser


def with_value_options(data: Dataset, values: str | Sequence[str], locale: str | None) -> Dataset:
    """The data with what `--values` and `--locale` ask for."""
    named = values.split(",") if isinstance(values, str) else values
    if kinds := [kind for each in named if (kind := str(each).strip().lower())]:
        from meant.values import KINDS

        if unknown := [kind for kind in kinds if kind not in KINDS]:
            raise UsageError(
                f"There is no kind of value called {unknown[0]!r:.60}. The kinds are {', '.join(KINDS)}."
            )
    value_slots = data.lexicon.value_slots | {kind: kind for kind in kinds}
    return replace(
        data,
        lexicon=replace(data.lexicon, value_slots=value_slots),
        locale=data.locale if locale is None else check_locale(locale),
    )


def slot_names(job: Job, method: Method[Any]) -> list[str]:
    """The marked slots, the value slots, and the lookups and patterns that give slots of their own."""
    lexicon = job.data.lexicon
    if Ability.SLOTS not in method.abilities:
        return sorted(lexicon.value_slots)
    from meant.fitting.slots.lexicon import gives_slots

    spans = [span for example in job.data.examples for span in example.slots]
    unmarked = {*lexicon.lookups, *lexicon.patterns}.difference(span.entity for span in spans)
    listed = {name for name in unmarked if gives_slots(name, job, is_marked=False)}
    return sorted({span.name for span in spans} | listed | set(lexicon.value_slots))


def slot_refiners(job: Job, method: Method[Any]) -> list[Refiner]:
    """The steps that complete an answer's slots. They run before the method's own."""
    lexicon, names = job.data.lexicon, slot_names(job, method)
    if not names:
        return []
    from meant.fitting.slots.value_kinds import past_intents, value_kinds, value_locale

    locale = value_locale(job.data)
    declared = {name: kind for name, kind in lexicon.kinds.items() if name in names}
    kinds = declared | value_kinds(job.data, locale) | lexicon.value_slots
    past = past_intents(job.data, locale) if "time" in kinds.values() else []
    return [ValueParser(kinds, sorted(lexicon.value_slots), past, locale)] if kinds else []


def slot_kinds(model: Model) -> dict[str, str]:
    """The built-in kind of each slot that has one, by the slot's name."""
    return {name: kind for part in model.parts(ValueParser) for name, kind in sorted(part.kinds.items())}
