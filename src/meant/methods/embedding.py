from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.logistic import LogisticSettings, fit_logistic_classifier
from meant.methods.method import Method


def fit(job: Job, settings: LogisticSettings) -> Fit:
    return fit_logistic_classifier(job, choose_encoder(job), settings)


METHOD = Method("embedding", "Logistic regression on frozen sentence vectors", fit, LogisticSettings)
