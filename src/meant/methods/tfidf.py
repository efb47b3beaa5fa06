from meant.fitting.job import Fit, Job
from meant.fitting.logistic import LogisticSettings, fit_logistic_classifier
from meant.methods.method import Method


def fit(job: Job, settings: LogisticSettings) -> Fit:
    return fit_logistic_classifier(job, None, settings)


METHOD = Method(
    "tfidf", "Logistic regression on word and character n-grams", fit, LogisticSettings, takes_encoder=False
)
