from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.kernel import fit_kernel_classifier
from meant.methods.method import Method, NoSettings


def fit(job: Job, _settings: NoSettings) -> Fit:
    return fit_kernel_classifier(job, choose_encoder(job))


METHOD = Method("fast", "A frozen sentence encoder and n-grams under a kernel head", fit, NoSettings)
