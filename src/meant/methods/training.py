"""The steps that every method shares: from a Dataset to a Job, and from a Fit to a Model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from importlib.metadata import version
from typing import Any, Self

from meant.core.dataset import Dataset, Example
from meant.core.errors import DataError, UsageError, require_extra
from meant.core.limits import MAX_INTENTS
from meant.core.progress import log
from meant.core.repeats import conflicts
from meant.core.text import counted, is_blank, repeat_key
from meant.data.cells import intent_cell
from meant.fitting.hyperparameters import Hyperparameters
from meant.fitting.job import Job
from meant.fitting.messages.chat_words import PLEASANTRIES
from meant.methods.method import Ability, Method
from meant.methods.rejection import check_precision, set_rejection
from meant.methods.slots import slot_names, slot_refiners
from meant.methods.table import get_method
from meant.runtime.deciding.decider import check_reject
from meant.runtime.messages.splitting import Splitter
from meant.runtime.model import Model
from meant.runtime.summary import Summary

_CONFLICTS_SHOWN = 3


@dataclass(frozen=True)
class Recipe:
    """Every choice but the data."""

    method: Method[Any]
    settings: Any
    encoder: str | None
    reject: float | None
    seed: int
    precision: float | None = None
    hyperparameters: Hyperparameters = field(default_factory=Hyperparameters)

    @classmethod
    def checked(
        cls,
        name: str,
        settings: Mapping[str, Any] | None = None,
        encoder: str | None = None,
        reject: float | None = None,
        seed: int = 0,
        precision: float | None = None,
    ) -> Self:
        method = get_method(name)
        check_reject(reject)
        check_precision(precision, reject)
        if precision is not None and method.abstains:
            raise UsageError(f"The {name} method chooses by itself when not to answer. Leave precision out.")
        if not 0 <= seed < 2**32:
            raise UsageError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
        if encoder is not None and not method.takes_encoder:
            raise UsageError(f"The {name} method uses no encoder. Leave it out, or choose another method.")
        if method.extra:
            require_extra(method.extra, f"The {name} method")
        return cls(method, method.parse_settings(settings or {}), encoder, reject, seed, precision)

    def train(
        self,
        data: Dataset,
        dev: Sequence[Example] = (),
        descriptions: Mapping[str, str] | None = None,
        unlabelled: Sequence[str] = (),
        tag: str | None = None,
    ) -> Model:
        job = self._job(data, dev, dict(descriptions or {}), unlabelled)
        fit = self.method.fit(job, self.settings)
        examples = job.data.examples
        summary = Summary(
            method=self.method.name,
            encoder=fit.encoder,
            examples=len(examples),
            out_of_scope_examples=sum(example.intent is None and not example.labels for example in examples),
            slots=slot_names(job, self.method),
            questions=sorted({question for example in examples for question in example.labels or ()}),
            estimate=fit.estimate,
            curves=fit.curves,
            settings=asdict(self.settings),
            seed=self.seed,
            version=version("meant"),
            data_hash=_data_hash(job),
            tag=tag,
            locale=data.locale,
            timezone=data.timezone,
        )
        model = Model(
            job.intents,
            fit.predictor,
            fit.decider,
            summary,
            fit.rescorers,
            [*slot_refiners(job, self.method), *fit.refiners],
            Splitter(PLEASANTRIES),
        )
        if not self.method.abstains:
            set_rejection(model, job, fit.held_out, self.reject, self.precision)
        elif self.reject is not None:
            model.decider.reject = self.reject
        return model

    def _job(
        self, data: Dataset, dev: Sequence[Example], descriptions: dict[str, str], unlabelled: Sequence[str]
    ) -> Job:
        learned = self._within_abilities(data.with_examples(_learnable(data.examples)))
        intents = sorted({*learned.intents, *descriptions})
        self._check_intents(learned, intents)
        if unlabelled and Ability.ZERO_SHOT not in self.method.abilities:
            raise UsageError(
                f"The {self.method.name} method cannot use unlabelled texts. The fast method can."
            )
        _warn_of_conflicts(learned.examples)
        return Job(
            data=learned,
            intents=intents,
            dev=_usable_dev(
                [*dev, *(example for example in data.examples if example.split == "dev")], learned, intents
            ),
            descriptions=descriptions,
            unlabelled=[text for text in unlabelled if not is_blank(text)],
            encoder=self.encoder,
            seed=self.seed,
            hyperparameters=self.hyperparameters,
        )

    def _within_abilities(self, data: Dataset) -> Dataset:
        name, abilities = self.method.name, self.method.abilities
        if Ability.MULTI_LABEL not in abilities:
            if several := next((example for example in data.examples if len(example.intents) > 1), None):
                raise DataError(
                    f"{several.place} has several intents, and the {name} method learns one a text. "
                    "Use the fast method."
                )
            if data.is_multi_label:
                data = data.with_examples(
                    replace(each, intent=next(iter(each.intents), None)) for each in data.examples
                )
        if Ability.QUESTIONS not in abilities and any(example.labels for example in data.examples):
            log.warning(
                "The data has questions (labels), which the %s method does not learn. jumper does.", name
            )
            data = data.with_examples(replace(example, labels=None) for example in data.examples)
        if Ability.SLOTS not in abilities and data.has_slots:
            log.warning("The data has slots, which the %s method does not learn. The fast method does.", name)
            data = data.with_examples(replace(example, slots=()) for example in data.examples)
        return data

    def _check_intents(self, data: Dataset, intents: list[str]) -> None:
        if not intents and not any(example.labels for example in data.examples):
            found = (
                "None of the examples has an intent"
                if data.examples
                else "There are no examples to learn from"
            )
            raise DataError(f"{found}. Give labelled examples, or a list of labels with --labels.")
        if len(intents) > MAX_INTENTS:
            raise DataError(f"There are {len(intents):,} intents, and the limit is {MAX_INTENTS:,}.")
        bare = sorted(set(intents).difference(data.intents))
        if bare and Ability.ZERO_SHOT not in self.method.abilities:
            raise DataError(
                f"The label {bare[0]!r} has no example, and the {self.method.name} method needs some. "
                "The fast method does not."
            )


def _data_hash(job: Job) -> str:
    """A hash of the texts, intents and spans that were learned, whatever their order and their files."""
    rows = sorted(
        ascii((example.text, example.intents, [(span.start, span.end, span.name) for span in example.slots]))
        for example in job.data.examples
    )
    return sha256(ascii((rows, sorted(job.descriptions.items()))).encode()).hexdigest()[:16]


def _learnable(examples: Sequence[Example]) -> list[Example]:
    for split in ("test", "dev"):
        if count := sum(example.split == split for example in examples):
            log.warning("Not training on %s that the data marks as %s data.", counted(count, "row"), split)
    offered = [example for example in examples if example.split is None]
    filled = [example for example in offered if not is_blank(example.text)]
    if len(filled) < len(offered):
        log.warning("Skipped %s with no text.", counted(len(offered) - len(filled), "row"))
    return filled


def _usable_dev(dev: Sequence[Example], learned: Dataset, intents: Sequence[str]) -> list[Example]:
    if not dev:
        return []
    known, taken = set(intents), {"", *(repeat_key(example.text) for example in learned.examples)}
    usable = [each for each in dev if known.issuperset(each.intents) and repeat_key(each.text) not in taken]
    if len(usable) < len(dev):
        rows = counted(len(dev) - len(usable), "dev row")
        log.warning(
            "Passed over %s: blank, repeating a training row, or of an intent that is not learned.", rows
        )
    return usable


def _warn_of_conflicts(examples: Sequence[Example]) -> None:
    found = conflicts(examples)
    for first, *others in found[:_CONFLICTS_SHOWN]:
        places = " and ".join(f"{intent_cell(each.intent)} at {each.place}" for each in (first, *others))
        log.warning("The text %.60r is labelled %s.", first.text, places)
    if len(found) > _CONFLICTS_SHOWN:
        log.warning("%s with several labels in all. meant check lists them.", counted(len(found), "text"))
