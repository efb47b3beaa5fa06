from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import TuningSettings


def fit(job: Job, settings: TuningSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.setfit import learn

    return fit_paper(job, settings, learn)


METHOD = Method(
    "setfit",
    "The encoder tuned on pairs, then logistic regression (Tunstall et al. 2022)",
    fit,
    TuningSettings,
    extra="neural",
)
