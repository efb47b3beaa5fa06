from dataclasses import dataclass

import numpy as np

from meant.core.errors import UsageError
from meant.core.text import canonical
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.methods.method import Ability, Method
from meant.runtime.deciding.decider import Decider
from meant.runtime.llm.predictor import MOST_CONCURRENCY, Examples, LanguageModel

_LONGEST_EXAMPLE = 1000  # characters: every prompt pays for several


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    """The server's name for the language model. None suits a server that has only one."""
    examples: int = 8
    concurrency: int = 8
    timeout: float = 60.0
    characters: int = 8000

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MOST_CONCURRENCY:
            raise UsageError(f"concurrency is {self.concurrency}. Give 1 to {MOST_CONCURRENCY}.")
        if not 0 < self.timeout <= 3600:
            raise UsageError(f"timeout is {self.timeout:g}. Give seconds, over 0 and up to 3600.")
        if not self.characters:
            raise UsageError("characters is 0. Give how many characters of each text to send.")


def fit(job: Job, settings: Settings) -> Fit:
    if job.unlabelled:
        raise UsageError(
            "The llm method cannot use unlabelled texts. To have it label them, train without --unlabelled "
            "and give them to meant predict --input."
        )
    examples = _examples(job, settings.examples)
    predictor = LanguageModel(
        labels={intent: canonical(job.descriptions.get(intent, "")) for intent in job.intents},
        examples=examples,
        model=settings.model or None,
        concurrency=settings.concurrency,
        timeout=settings.timeout,
        characters=settings.characters,
    )
    encoder = examples.encoder.name if examples.encoder else None
    # The model abstains by itself, so any share but 0 gives the same rule.
    return Fit(predictor, Decider(np.zeros(2), None), encoder=encoder)


def _examples(job: Job, shown: int) -> Examples:
    rows = job.data.examples if shown else []
    pairs = {(canonical(row.text[:_LONGEST_EXAMPLE]), next(iter(row.intents), None)): None for row in rows}
    texts, intents = [text for text, _ in pairs], [intent for _, intent in pairs]
    if len(pairs) <= shown:
        return Examples(texts, intents, shown)
    encoder = choose_encoder(job)
    return Examples(texts, intents, shown, encoder, encoder.vectors(texts))


METHOD = Method(
    "llm",
    "Zero- and few-shot through an OpenAI-compatible endpoint",
    fit,
    Settings,
    (Ability.ZERO_SHOT,),
    extra="llm",
    unmeasured="Nothing was sent anywhere. To predict or evaluate, name the server with --endpoint.",
    abstains=True,
)
