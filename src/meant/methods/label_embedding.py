from meant.fitting.job import Fit, Job
from meant.methods.method import Method
from meant.neural.settings import LabelEmbeddingSettings


def fit(job: Job, settings: LabelEmbeddingSettings) -> Fit:
    from meant.neural.fit import fit_paper
    from meant.neural.label_embedding import learn

    return fit_paper(job, settings, learn)


METHOD = Method(
    "label-embedding",
    "One fine-tuned encoder reads both text and label (Xie 2022)",
    fit,
    LabelEmbeddingSettings,
    extra="neural",
)
