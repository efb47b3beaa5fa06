from functools import partial

from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import OpenIntentSettings


def fit(job: Job, settings: OpenIntentSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.open_intent import Adb, learn

    return fit_paper(job, settings, partial(learn, Adb), own_rule=True)


METHOD = Method(
    "adb",
    "Out of scope by a learned ball around each intent (Zhang et al. 2021)",
    fit,
    OpenIntentSettings,
    extra="neural",
)
