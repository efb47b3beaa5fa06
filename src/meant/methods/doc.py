from functools import partial

from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import OpenIntentSettings


def fit(job: Job, settings: OpenIntentSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.open_intent import Doc, learn

    return fit_paper(job, settings, partial(learn, Doc), own_rule=True)


METHOD = Method(
    "doc",
    "Out of scope by a sigmoid for each intent (Shu et al. 2017)",
    fit,
    OpenIntentSettings,
    extra="neural",
)
