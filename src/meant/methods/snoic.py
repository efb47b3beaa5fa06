from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import SnoicSettings


def fit(job: Job, settings: SnoicSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.snoic import learn

    return fit_paper(job, settings, learn, own_rule=True)


METHOD = Method(
    "snoic",
    "An open class from soft labels and noisy mixup (Kanwar et al. 2023)",
    fit,
    SnoicSettings,
    extra="neural",
)
