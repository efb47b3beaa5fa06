"""Each loss against values worked out by hand."""

import itertools
from math import exp, log

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.neural.adb import Boundaries
from meant.neural.anchors import anchor_loss
from meant.neural.backbone import Tokens
from meant.neural.mishearing import Mishearing
from meant.neural.open_intent import doc_thresholds, known_f1, known_loss, one_against_rest_loss
from meant.neural.setfit import pair_loss, paired_batches
from meant.neural.slots import NO_TAG, crf_loss
from meant.neural.snoic import add_noise, mix, soft_label_loss, unlike_pairs
from meant.neural.transcripts import matching_loss

quick = settings(derandomize=True, max_examples=30, deadline=None)
FOLLOWS = torch.tensor([[1, 1, 0], [1, 1, 1], [1, 1, 1]], dtype=torch.bool)  # O, B, I


def logits_of(*rows):
    return torch.tensor(rows).log()


def test_soft_labels_move_a_share_to_the_open_class():
    logits, labels = logits_of([0.5, 0.25, 0.25]), torch.tensor([0])
    assert soft_label_loss(logits, labels, 0.3) == pytest.approx(0.7 * log(0.7 / 0.5) + 0.3 * log(0.3 / 0.25))
    assert soft_label_loss(logits, labels, 0) == pytest.approx(log(2))


def test_an_out_of_scope_row_is_wholly_open():
    assert soft_label_loss(logits_of([0.5, 0.25, 0.25]), torch.tensor([2]), 0.3) == pytest.approx(log(4))


def test_mixup_weighs_states_and_joins_masks():
    tokens = Tokens(
        torch.tensor([[[4.0], [0.0]], [[8.0], [2.0]]]), torch.tensor([[True, False], [True, True]])
    )
    mixed = mix(tokens, torch.tensor([0]), torch.tensor([1]), 0.25)
    assert mixed.states.tolist() == [[[7.0], [1.5]]]
    assert mixed.mask.tolist() == [[True, True]]


def test_mixup_pairs_only_unlike_labels():
    labels = np.arange(60) % 3
    firsts, seconds = unlike_pairs(labels, np.random.default_rng(0))
    assert len(firsts) > 20
    assert (labels[firsts] != labels[seconds]).all()
    assert not len(unlike_pairs(np.zeros(9), np.random.default_rng(0))[0])


def test_noise_has_the_papers_sizes():
    torch.manual_seed(0)
    states = torch.full((100_000,), 3.0)
    assert add_noise(states, 0.4, 0).std() == pytest.approx(0.4, rel=0.02)
    assert [each.item() for each in add_noise(states, 0, 0.2).aminmax()] == pytest.approx(
        [2.4, 3.6], abs=1e-3
    )
    assert torch.equal(add_noise(states, 0, 0), states)


def test_pairs_count_like_and_unlike_alike():
    vectors = torch.tensor([[1.0, 0.0], [3.0, 4.0], [0.0, 2.0]])  # cosines 0.6, 0 and 0.8
    unlike = (0**2 + 0.8**2) / 2
    assert pair_loss(vectors, torch.tensor([0, 0, 1]), 2) == pytest.approx(((0.6 - 1) ** 2 + unlike) / 2)
    assert pair_loss(vectors, torch.tensor([2, 2, 1]), 2) == pytest.approx(unlike / 2)


@quick
@given(st.lists(st.integers(0, 5), min_size=1, max_size=80), st.integers(1, 20))
def test_paired_batches_hold_each_text_once_beside_its_like(labels, size):
    batches = paired_batches(np.array(labels), [5] * len(labels), size, np.random.default_rng(0))
    assert sorted(itertools.chain(*batches)) == list(range(len(labels)))
    for batch in batches:
        own = [labels[position] for position in batch]
        assert all(own.count(label) >= min(labels.count(label), 2) for label in own)


def test_transcripts_pick_their_clean_texts_both_ways():
    heard, clean = torch.eye(2), torch.tensor([[1.0, 0.0], [0.6, 0.8]])  # logits [[10, 6], [0, 8]]
    expected = sum(log(1 + exp(-lead)) for lead in (4, 8, 10, 2)) / 4
    assert matching_loss(heard, clean) == pytest.approx(expected, rel=1e-4)


def test_known_loss_spreads_an_out_of_scope_row():
    logits = logits_of([0.8, 0.2])
    assert known_loss(logits, torch.tensor([1])) == pytest.approx(log(5))
    assert known_loss(logits, torch.tensor([2])) == pytest.approx(-(log(0.8) + log(0.2)) / 2)


def test_doc_loss_and_thresholds():
    logits = logits_of([4.0, 1.0])  # sigmoids 0.8 and 0.5
    assert one_against_rest_loss(logits, torch.tensor([0])) == pytest.approx(-log(0.8) - log(0.5))
    assert one_against_rest_loss(logits, torch.tensor([2])) == pytest.approx(-log(0.2) - log(0.5))
    thresholds = doc_thresholds(np.array([0.99, 0.93, 0.6]), np.array([0, 0, 1]), 2)
    assert thresholds == pytest.approx([1 - 3 * 0.05, 0.5])


def test_adb_loss_is_the_distance_to_the_boundary():
    boundaries = Boundaries(
        torch.tensor([1.0, 4.0, 3.5]), torch.tensor([0, 0, 1]), np.empty((0, 2)), np.empty(0)
    )
    boundaries.theta.data = torch.tensor([2.0, 3.0]).expm1().log()
    assert boundaries.loss(np.arange(3)).item() == pytest.approx((1 + 2 + 0.5) / 3)


def test_known_f1_leaves_the_open_class_out():
    assert known_f1(np.array([0, 0, 1]), np.array([0, -1, 1])) == pytest.approx((2 / 3 + 1) / 2)


def test_anchor_loss_shares_a_row_among_its_intents():
    likeness = torch.tensor([[0.5, 0.25]])
    total = exp(8) + exp(4) + exp(4.8)  # the last is the floor of 0.3, which stands for out of scope
    for targets, logit in (([1.0, 0.0], 8), ([1.0, 1.0], 6), ([0.0, 0.0], 4.8)):
        assert anchor_loss(likeness, torch.tensor([targets])) == pytest.approx(log(total) - logit, rel=1e-4)


def test_crf_with_flat_scores_counts_the_legal_sequences():
    loss = crf_loss(torch.zeros(2, 2, 3), torch.tensor([[1, 2], [0, NO_TAG]]), torch.zeros(3, 3), FOLLOWS)
    assert loss.tolist() == pytest.approx([log(5), log(2)])  # OO OB BO BB BI, and O B


@quick
@given(st.integers(0, 1000), st.integers(1, 4))
def test_crf_equals_a_sum_over_every_sequence(seed, length):
    generator = torch.Generator().manual_seed(seed)
    emissions, transitions = (
        3 * torch.randn(1, 5, 3, generator=generator),
        torch.randn(3, 3, generator=generator),
    )
    scores = {}
    for path in itertools.product(range(3), repeat=length):
        moves = list(itertools.pairwise((0, *path)))
        if all(FOLLOWS[move] for move in moves):
            scores[path] = sum(transitions[move] + emissions[0, at, move[1]] for at, move in enumerate(moves))
    gold = list(scores)[seed % len(scores)]
    expected = torch.stack(list(scores.values())).logsumexp(0) - scores[gold]
    tags = torch.tensor([[*gold, *[NO_TAG] * (5 - length)]])
    assert crf_loss(emissions, tags, transitions, FOLLOWS).item() == pytest.approx(expected.item(), abs=1e-4)


def test_mishearing_swaps_only_words_that_sound_alike():
    vocabulary = {"[CLS]": 0, "card": 1, "cart": 2, "loan": 3, "##card": 4, "12": 5}
    heard = Mishearing(vocabulary, 1.0, np.random.default_rng(0))(np.tile(np.arange(6), (50, 1)))
    assert [set(column) for column in heard.T.tolist()] == [{0}, {1, 2}, {1, 2}, {3}, {4}, {5}]
