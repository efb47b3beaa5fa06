from meant.fitting.job import Fit, Job
from meant.methods.method import Ability, Method
from meant.neural.settings import JointSettings


def fit(job: Job, settings: JointSettings) -> Fit:
    from meant.neural.joint import fit_joint

    return fit_joint(job, settings)


METHOD = Method(
    "joint",
    "Intent and slots fine-tuned under one loss (JointBERT, Chen et al. 2019)",
    fit,
    JointSettings,
    (Ability.SLOTS,),
    extra="neural",
)
