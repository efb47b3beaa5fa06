from dataclasses import dataclass, replace

from meant.fitting.cascade.margins import with_first_stage
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.kernel.fitter import KernelFitter
from meant.fitting.long_texts.key_sentences import find_cues
from meant.fitting.long_texts.stopping import for_any_length
from meant.fitting.slots import fit_tagger
from meant.methods.method import Ability, Method
from meant.runtime.classifying.classifier import Classifier


@dataclass(frozen=True)
class Settings:
    cascade: bool = True
    """Whether plain texts may skip the encoder."""
    early_loss: float = 0.01
    """The accuracy that `early` may cost, as a share."""


def fit(job: Job, settings: Settings) -> Fit:
    encoder = choose_encoder(job)
    fitter = KernelFitter(job, encoder)
    fitted = fitter.fit()
    if cues := find_cues(job, encoder, fitted.estimate):
        fitter = KernelFitter(cues.job, encoder)
        fitted = replace(fitter.fit(), estimate=cues.estimate)
    assert isinstance(fitted.predictor, Classifier)
    fitted.predictor.tagger = fit_tagger(job, encoder)
    # The first stage knows neither guessed nor joined rows.
    plain = not (cues or job.unlabelled or job.data.is_multi_label)
    inner = with_first_stage(fitted, fitter) if settings.cascade and plain else fitted.predictor
    return for_any_length(fitted, fitter, inner, settings.early_loss, by_sentence=bool(cues))


METHOD = Method(
    "fast",
    "A frozen sentence encoder and n-grams under a kernel head",
    fit,
    Settings,
    (Ability.SLOTS, Ability.MULTI_LABEL, Ability.ZERO_SHOT, Ability.EARLY),
)
