from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import OpenIntentSettings


def fit(job: Job, settings: OpenIntentSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.open_intent import Msp

    return fit_paper(job, settings, Msp.learn, own_rule=True)


METHOD = Method(
    "msp",
    "Out of scope by the largest softmax probability (Hendrycks and Gimpel 2017)",
    fit,
    OpenIntentSettings,
    extra="neural",
)
