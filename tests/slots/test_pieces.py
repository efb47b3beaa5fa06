"""Units, offsets, tags and the crf, each against a plain definition."""

from itertools import product
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.dataset import Dataset, Example, Span
from meant.core.text import canonical
from meant.fitting.job import Job
from meant.fitting.slots.annotation import annotate
from meant.fitting.slots.selection import select_rows
from meant.runtime.slots import scorers
from meant.runtime.slots.crf import CRF
from meant.runtime.slots.offsets import Offsets
from meant.runtime.slots.tags import Label, TagSet, read_tags
from meant.runtime.slots.units import Units, cut

quick = settings(derandomize=True, deadline=None, max_examples=200, database=None)
awkward = st.text(
    st.characters() | st.sampled_from(" \n\tae1.İß😀\u0301\u0323\u1100\u1161\u11a8\u0344\u0958\u200d")
)


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("from3Mar, Tom's", ["from", "3", "Mar", ",", " Tom", "'", "s"]),
        ("pay $1,200.50.", ["pay", " $", "1,200.50", "."]),
        ("去北京abc", ["去", "北", "京", "abc"]),
        ("दिल्ली से", ["दिल्ली", " से"]),
        ("ที่นี่", ["ที่", "นี่"]),
    ],
)
def test_units(text, units):
    assert cut(text) == units


@quick
@given(st.lists(awkward, max_size=3), st.booleans())
def test_units_tile_their_texts(texts, by_letter):
    read = [canonical(text) for text in texts]
    units = Units(read, by_letter)
    sliced = [
        read[owner][start:end]
        for owner, start, end in zip(units.owners, units.starts, units.ends, strict=True)
    ]
    assert sliced == [piece.lstrip(" ") for piece in units.pieces]
    assert "".join(units.pieces) == "".join(read)


@quick
@given(awkward)
def test_every_word_maps_back_to_what_was_typed(text):
    read, start = canonical(text), 0
    offsets = Offsets(text, read)
    for word in read.split():
        span = start, start + len(word)
        given_start, given_end = offsets.in_text(*span)
        assert canonical(text[given_start:given_end]) == word
        assert offsets.in_read(given_start, given_end) == span
        start += len(word) + 1


def test_offsets_after_a_long_run_of_marks():
    text = "a" + "\u0323\u0301" * 50_000 + " Rome"
    normalized = canonical(text)
    start, end = Offsets(text, normalized).in_text(len(normalized) - 4, len(normalized))
    assert text[start:end] == "Rome"


def test_a_long_row_gives_few_pieces():
    text = "go to Rome" + " so" * 30_000
    job = Job(Dataset([Example(text, "go", (Span(6, 10, "city"),))]), ["go"])
    rows, units = select_rows(annotate(job), seed=0)
    assert units < 1000
    assert sum(len(row.marks) for row in rows) == 1


def test_offsets_inside_a_decomposed_word():
    text = "  " + normalize("NFD", "é서울로")
    start, end = Offsets(text, canonical(text)).in_text(1, 3)
    assert normalize("NFC", text[start:end]) == "서울"


@pytest.mark.parametrize("seed", range(6))
def test_the_crf_agrees_with_trying_every_path(seed):
    random = np.random.default_rng(seed)
    tags = TagSet([Label("a"), Label("b")], np.ones((1, 2), bool))
    lengths = np.array([3, 1, 4, 3, 2])
    scores = random.normal(0, 1 + seed, (lengths.sum(), 5)).astype(np.float32)
    weights = (tags.follows * np.exp(random.normal(0, 1, (5, 5)))).astype(np.float32)
    crf = CRF(scores, lengths, weights)

    probabilities, transitions, best = np.zeros_like(scores), np.zeros_like(weights), []
    for units in np.split(np.arange(len(scores)), lengths.cumsum()[:-1]):
        paths = np.array(list(product(range(5), repeat=len(units))))
        previous = np.pad(paths[:, :-1], ((0, 0), (1, 0)))
        odds = np.exp(scores.astype(float))[units, paths] * weights[previous, paths]
        shares = odds.prod(axis=1, keepdims=True) / odds.prod(axis=1).sum()
        np.add.at(probabilities, (units, paths), shares)
        np.add.at(transitions, (previous, paths), shares)
        best += paths[shares.argmax()].tolist()
    assert crf.probabilities == pytest.approx(probabilities, abs=1e-4)
    assert crf.expected_transitions() == pytest.approx(transitions, abs=1e-4)
    assert crf.best() == best
    assert all(share <= probabilities[first, 2 * label + 1] + 1e-4 for first, _, label, share in crf.slots())


def test_the_crf_survives_extreme_scores_on_a_long_text():
    tags = TagSet([Label("a"), Label("b")], np.ones((1, 2), bool))
    scores = np.random.default_rng(0).normal(0, 200, (3000, 5)).astype(np.float32)
    crf = CRF(scores, np.array([3000]), tags.follows.astype(np.float32))
    assert crf.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-2)
    assert tags.follows[[0, *crf.best()[:-1]], crf.best()].all()


def test_a_unit_with_no_likely_tag_is_outside():
    tags = TagSet([Label(str(number)) for number in range(200)], np.ones((1, 200), bool))
    crf = CRF(np.zeros((2, len(tags)), np.float32), np.array([2]), tags.follows.astype(np.float32))
    assert crf.best() == [0, 0]


@quick
@given(st.integers(0, 70), st.integers(1, 1200))
def test_a_product_in_slices_is_the_product(count, width):
    random = np.random.default_rng(0)
    rows, weights = random.random((count, width)), random.random((width, 128))
    assert np.allclose(scorers.product(rows, weights), rows @ weights)


def test_large_data_is_cut_down_and_keeps_its_rare_slots():
    common = [
        Example(f"{number} go to Rome" + " so" * 400, "go", (Span(12, 16, "city"),))
        for number in range(10_000, 11_000)
    ]
    job = Job(Dataset([*common, Example("go on Monday", "go", (Span(6, 12, "day"),))]), ["go"])
    rows, units = select_rows(annotate(job), seed=0)
    assert 290_000 < units <= 300_000
    assert max(len(cut(row.text)) for row in rows) == 128
    assert {row.text[mark.start : mark.end] for row in rows for mark in row.marks} == {"Rome", "Monday"}


def test_reading_tags():
    assert list(read_tags([1, 2, 1, 0, 3, 4])) == [(0, 2, 0), (2, 3, 0), (4, 6, 1)]
