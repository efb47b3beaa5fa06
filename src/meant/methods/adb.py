from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import OpenIntentSettings


def fit(job: Job, settings: OpenIntentSettings) -> Fit:
    from meant.neural.adb import Adb
    from meant.neural.fit import fit_paper

    return fit_paper(job, settings, Adb.learn, own_rule=True)


METHOD = Method(
    "adb",
    "Out of scope by a learned ball around each intent (Zhang et al. 2021)",
    fit,
    OpenIntentSettings,
    extra="neural",
)
