from meant.fitting.job import Fit, Job
from meant.methods import fast
from meant.methods.method import Ability, Method
from meant.neural.settings import BestSettings


def fit(job: Job, settings: BestSettings) -> Fit:
    from meant.neural.best import fit_best

    return fit_best(
        job,
        settings,
        lambda rows: fast.fit(rows, fast.Settings(cascade=settings.cascade, early_loss=settings.early_loss)),
    )


METHOD = Method(
    "best",
    "A larger encoder, fine-tuned, under the head of fast",
    fit,
    BestSettings,
    (Ability.SLOTS, Ability.MULTI_LABEL, Ability.ZERO_SHOT, Ability.EARLY),
    extra="neural",
)
