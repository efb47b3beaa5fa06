import re
from dataclasses import dataclass, replace

from meant.core.errors import ModelError, UsageError
from meant.core.progress import log
from meant.core.text import canonical
from meant.fitting.augmentation.label_names import label_words
from meant.fitting.encoders import MULTILINGUAL
from meant.fitting.encoders.cache import built_once
from meant.fitting.encoders.checkpoint import read_json
from meant.fitting.encoders.hub import locate, name_of
from meant.fitting.job import Fit, Job
from meant.methods.method import Ability, Method
from meant.methods.table import get_method
from meant.runtime.nli.cross_encoder import CrossEncoder
from meant.runtime.nli.entailment import Entailment

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

_WEIGHT = 0.35
# Alone, entailment has small margins, and rounding would swap answers. Beside the guide it counts less.
_MOST_ERROR_ALONE = 0.015
_MOST_ERROR_GUIDED = 0.08


@dataclass(frozen=True)
class Settings:
    template: str = "This example is {}."
    shortlist: int = 5

    def __post_init__(self) -> None:
        if "{}" not in self.template:
            raise UsageError(f'The template {self.template!r} needs {{}} for the label: "It is about {{}}."')
        if self.shortlist < 2:
            raise UsageError(f"shortlist is {self.shortlist}. Give at least 2 labels to choose among.")


def fit(job: Job, settings: Settings) -> Fit:
    labels_only = not job.data.examples and not job.unlabelled
    alone = labels_only and len(job.intents) <= settings.shortlist
    cross_encoder = load_cross_encoder(
        job.encoder or DEFAULT_MODEL, _MOST_ERROR_ALONE if alone else _MOST_ERROR_GUIDED
    )
    fast = get_method("fast")
    guide = fast.fit(replace(job, encoder=None), fast.parse_settings({}))
    if guide.encoder == MULTILINGUAL and not job.encoder:
        log.warning(
            "%s knows only English. Use the fast method, or name a multilingual entailment model with "
            "--encoder, such as MoritzLaurer/mDeBERTa-v3-base-mnli-xnli.",
            DEFAULT_MODEL,
        )
    phrases = [job.descriptions.get(intent) or label_phrase(intent) for intent in job.intents]
    hypotheses = [canonical(settings.template.replace("{}", phrase)) for phrase in phrases]
    predictor = Entailment(
        cross_encoder, hypotheses, guide.predictor, settings.shortlist, None if alone else _WEIGHT
    )
    return Fit(predictor, guide.decider, encoder=cross_encoder.name)


def load_cross_encoder(source: str, most_error: float) -> CrossEncoder:
    """It is exported once, and then kept in the user's cache beside the encoders."""
    folder = locate(source)
    entailment = entailment_index(read_json(folder / "config.json").get("id2label") or {}, source)

    def export() -> CrossEncoder:
        log.info("Preparing %s to run without torch. This happens once.", source)
        from meant.neural.nli.entailment import export_cross_encoder

        return export_cross_encoder(name_of(source, folder), folder, entailment, most_error)

    return built_once(CrossEncoder, export, f"{source} {most_error}", folder, "meant.neural.nli")


def entailment_index(classes: dict[str, str], source: str) -> int:
    for index, name in classes.items():
        if str(name).lower().startswith("entail"):
            return int(index)
    raise ModelError(
        f"{source} is not an entailment model: the classes in its config.json (id2label) are "
        f"{', '.join(map(str, list(classes.values())[:5])) or 'not named'}, and none is entailment. "
        f"Choose one such as {DEFAULT_MODEL}."
    )


def label_phrase(label: str) -> str:
    """A name from code is put into words. One that is words already stays as written, capitals and all."""
    return label_words(label) if re.search(r"_|[a-z][A-Z]|[a-z][-./:][a-z]", label) else label


METHOD = Method(
    "nli",
    "Zero-shot by entailment, on a shortlist where labels are many",
    fit,
    Settings,
    (Ability.ZERO_SHOT,),
    extra="neural",
    unmeasured="Entailment is not tested while training. Label some other texts and run meant evaluate.",
)
