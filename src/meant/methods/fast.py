from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.kernel import fit_kernel_classifier
from meant.fitting.slots import fit_tagger
from meant.methods.method import Ability, Method, NoSettings
from meant.runtime.classifier import Classifier


def fit(job: Job, _settings: NoSettings) -> Fit:
    encoder = choose_encoder(job)
    fitted = fit_kernel_classifier(job, encoder)
    assert isinstance(fitted.predictor, Classifier)
    fitted.predictor.tagger = fit_tagger(job, encoder)
    return fitted


METHOD = Method(
    "fast",
    "A frozen sentence encoder and n-grams under a kernel head",
    fit,
    NoSettings,
    (Ability.SLOTS, Ability.MULTI_LABEL, Ability.ZERO_SHOT, Ability.EARLY),
)
