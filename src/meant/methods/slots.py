"""What every method does about slots, beside its own tagger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from meant.core.context import check_locale
from meant.core.dataset import Dataset
from meant.fitting.job import Job
from meant.methods.method import Ability, Method
from meant.runtime.deciding.refiner import Refiner


def with_value_options(data: Dataset, values: str | Sequence[str], locale: str | None) -> Dataset:
    """The data with what `--values` and `--locale` ask for."""
    kinds = [kind.strip() for kind in values.split(",")] if isinstance(values, str) else values
    value_slots = data.lexicon.value_slots | {kind: kind for kind in kinds}
    return replace(
        data,
        lexicon=replace(data.lexicon, value_slots=value_slots),
        locale=data.locale if locale is None else check_locale(locale),
    )


def slot_names(job: Job, method: Method[Any]) -> list[str]:
    """A lookup or pattern that no span or intent is named after gives slots under its own name."""
    if Ability.SLOTS not in method.abilities:
        return []
    spans = [span for example in job.data.examples for span in example.slots]
    listed = {*job.data.lexicon.lookups, *job.data.lexicon.patterns}
    return sorted(
        {span.name for span in spans} | listed.difference(job.intents, (span.entity for span in spans))
    )


def slot_refiners(job: Job, method: Method[Any]) -> list[Refiner]:
    """The steps that complete an answer's slots. They run before the method's own."""
    return []
