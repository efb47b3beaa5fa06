from dataclasses import dataclass, replace

from meant.fitting.cascade.margins import can_fit_margins, with_first_stage
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.kernel.pipeline import fit_kernel_classifier
from meant.fitting.long_texts.key_sentences import find_key_sentences
from meant.fitting.long_texts.stopping import for_any_length
from meant.fitting.messages.fit import fit_rescorers
from meant.fitting.slots import fit_tagger
from meant.methods.method import Ability, Method


@dataclass(frozen=True)
class Settings:
    cascade: bool = True
    """Whether plain texts may skip the encoder."""
    early_loss: float = 0.01
    """The accuracy that `early` may cost, as a share."""


def fit(job: Job, settings: Settings) -> Fit:
    encoder = choose_encoder(job)
    kernel = fit_kernel_classifier(job, encoder, by_class=settings.cascade and can_fit_margins(job))
    estimate = kernel.fit.estimate
    if key_sentences := find_key_sentences(job, encoder, estimate):
        kernel, estimate = fit_kernel_classifier(key_sentences.job, encoder), key_sentences.estimate
        kernel.fit.held_out = None  # its null rows are filler, and say nothing of traffic
    kernel.classifier.tagger = fit_tagger(job, encoder)

    fitted = replace(kernel.fit, estimate=estimate)
    fitted.rescorers = fit_rescorers(job, encoder, fitted.decider, kernel.solved.centroids.sums)
    if settings.cascade and not key_sentences:
        fitted.predictor = with_first_stage(kernel)
    folds = kernel.learner.cross_validate()
    return for_any_length(fitted, kernel.learner.rows, folds, settings.early_loss, bool(key_sentences))


METHOD = Method(
    "fast",
    "A frozen sentence encoder and n-grams under a kernel head",
    fit,
    Settings,
    (Ability.SLOTS, Ability.MULTI_LABEL, Ability.ZERO_SHOT, Ability.EARLY),
)
