from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import OpenIntentSettings


def fit(job: Job, settings: OpenIntentSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.open_intent import Doc

    return fit_paper(job, settings, Doc.learn, own_rule=True)


METHOD = Method(
    "doc",
    "Out of scope by a sigmoid for each intent (Shu et al. 2017)",
    fit,
    OpenIntentSettings,
    extra="neural",
)
