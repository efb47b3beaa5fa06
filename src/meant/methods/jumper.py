from meant.fitting.job import Fit, Job
from meant.methods.method import Ability, Method
from meant.neural.jumper.settings import JumperSettings


def fit(job: Job, settings: JumperSettings) -> Fit:
    from meant.neural.jumper.fit import fit_jumper

    return fit_jumper(job, settings)


METHOD = Method(
    "jumper",
    "Reads clause by clause, and stops once it has decided (Liu et al. 2018)",
    fit,
    JumperSettings,
    (Ability.EARLY, Ability.QUESTIONS),
    extra="neural",
)
