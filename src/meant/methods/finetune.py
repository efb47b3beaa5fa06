from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import StoppingSettings


def fit(job: Job, settings: StoppingSettings) -> Fit:
    from meant.neural.finetune import Linear
    from meant.neural.fit import fit_paper

    return fit_paper(job, settings, Linear.learn)


METHOD = Method(
    "finetune", "The encoder fine-tuned under a linear head", fit, StoppingSettings, extra="neural"
)
