from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from meant.core.arrays import sigmoid, softmax, unit_rows
from meant.core.dataset import Example
from meant.core.metrics import calibration_error, reliability
from meant.fitting.kernel.ridge import Kernel, Points, solve_exactly, solve_on_centres
from meant.fitting.rows import to_rows
from meant.fitting.thresholds.calibration import fit_log_odds, fit_single_label
from meant.fitting.validation.grouping import sort_rows
from meant.fitting.validation.held_out import HeldOut
from meant.fitting.validation.near_duplicates import with_near_duplicates_grouped

KERNEL = Kernel(gamma=2.5, ngram_weight=0.3, ridge=0.1)


@pytest.fixture(params=range(3))
def problem(request):
    random = np.random.default_rng(request.param)
    vectors = unit_rows(random.normal(size=(40, 8))).astype(np.float32)
    ngrams = unit_rows(random.random((40, 1000)) * (random.random((40, 1000)) < 0.05)).astype(np.float32)
    gram = np.exp(2.5 * (vectors @ vectors.T - 1)) + 0.3 * ngrams @ ngrams.T
    targets = np.eye(4, dtype=np.float32)[np.arange(40) // 10]
    weights = random.choice([1, 0.125], 40).astype(np.float32)

    def without(left_out):
        kept = np.setdiff1d(np.arange(40), left_out)
        system = gram[np.ix_(kept, kept)] + np.diag(0.1 / weights[kept])
        return gram[np.ix_(left_out, kept)] @ np.linalg.solve(system, targets[kept])

    return Points(vectors, sparse.csr_array(ngrams)), targets, weights, without


def test_closed_forms_equal_solving_again(problem):
    points, targets, weights, without = problem
    solution = solve_exactly(KERNEL, points, targets, weights, [slice(10, 20)])
    assert solution.held_out == pytest.approx(np.concatenate([without([row]) for row in range(40)]), abs=1e-4)
    assert solution.class_held_out == pytest.approx(without(np.arange(10, 20)), abs=1e-4)


def test_with_every_row_a_centre_nystroem_is_exact(problem):
    points, targets, weights, without = problem
    tested = np.array([3, 17, 31])
    solution = solve_on_centres(
        KERNEL, points, sparse.csr_array(targets), weights, np.arange(40), tested, tested
    )
    assert solution.held_out == pytest.approx(without(tested), abs=5e-3)
    assert solution.weights == pytest.approx(
        solve_exactly(KERNEL, points, targets, weights).weights, abs=5e-3
    )


def test_logistic_regression_finds_the_true_weights():
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(20_000, 3)), np.array([2, -1, 0.5])
    outcomes = random.random(20_000) < sigmoid(features @ weights)
    assert fit_log_odds(features, outcomes, np.zeros(3), np.full(3, 10.0)) == pytest.approx(weights, abs=0.1)


@pytest.mark.parametrize("true_scale", [1.5, 12])
def test_calibration_mends_scores_of_any_scale(true_scale):
    random = np.random.default_rng(0)
    scores = random.normal(0, 0.4, (8000, 5)).astype(np.float32)
    targets = random.multinomial(1, softmax(scores.astype(float) * true_scale))
    probabilities = fit_single_label(scores[:4000], targets[:4000], 5).probabilities(scores[4000:])
    right = probabilities.argmax(axis=1) == targets[4000:].argmax(axis=1)
    assert calibration_error(reliability(probabilities.max(axis=1), right)) < 0.03
    assert (probabilities.argmax(axis=1) == scores[4000:].argmax(axis=1)).all()
    assert (probabilities.sum(axis=1) <= 1 + 1e-6).all()


@pytest.mark.parametrize("reject", [0.03, 0.05, 0.2])
def test_the_threshold_rejects_the_share_asked_for(reject):
    seen, new = np.random.default_rng(0).normal(size=(2, 20_000))
    rows = HeldOut(np.ones((20_000, 1)), seen, np.ones((20_000, 1)))
    assert (new < rows.decider().threshold(reject)).mean() == pytest.approx(reject, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_near_duplicates_are_withheld_together(seed):
    words = [f"w{number}" for number in range(400)]
    families = [" ".join(words[start : start + 8]) for start in range(0, 400, 8)]
    examples = [Example(f"{family} {end}", "a") for family in families for end in ("now", "then", "soon")]
    ordered = sort_rows(with_near_duplicates_grouped(to_rows(examples, ["a"])))
    texts = ordered.rows.take(ordered.validation_set(groups=30, share=0.2, seed=seed)).texts
    assert list(Counter(text.split()[0] for text in texts).values()) == [3] * 10
