"""Widening slots to whole words and values."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.text import canonical
from meant.runtime.slots.edges import Edges
from meant.runtime.slots.precedence import Candidate
from meant.runtime.slots.sealed import SealedSynonyms
from meant.runtime.slots.value_features import ValueFeatures

quick = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def widened(text, pieces, cuts=(), values=(), repeated=False):
    edges = Edges([list(cuts)] * 2, [["number", "time"]] * 2, [repeated] * 2)
    slots = [Candidate(start, end, label, 0.9) for start, end, label in pieces]
    own = ValueFeatures([0, 1], None).of_slots(text, slots, values)
    return edges.widen(text, slots, own, [], lambda start, end, labels: (labels[0], 1.0))


@pytest.mark.parametrize(
    ("text", "piece", "whole"),
    [
        ("to Aix-les-Bains now", "les", "Aix-les-Bains"),
        ("ask O'Hara", "Hara", "O'Hara"),
        ("Tom's account", "Tom", "Tom"),
        ("à l'aéroport", "aéroport", "aéroport"),
        ("in Rome.Thanks", "Rome", "Rome"),
        ("mail jo.b@example.org.", "example", "jo.b@example.org"),
        ("ham,jam", "ham", "ham"),
        ("pay 15 000 now", "15", "15 000"),
        ("a 🧑🏿‍🚀 here", "🚀", "🧑🏿‍🚀"),
        ("🇫🇷🇩🇪", "🇩", "🇩🇪"),
        ("去北京玩", "北京", "北京"),
    ],
)
def test_a_piece_grows_to_its_word(text, piece, whole):
    start = text.index(piece)
    (slot,) = widened(text, [(start, start + len(piece), 0)])
    assert text[slot.start : slot.end] == whole


def test_examples_can_allow_a_cut_or_a_list():
    assert len(widened("Bern-Basel", [(0, 4, 0), (5, 10, 1)])) == 1
    assert len(widened("Bern-Basel", [(0, 4, 0), (5, 10, 1)], cuts=["hyphen"])) == 2
    assert len(widened("rice beans", [(0, 4, 0), (5, 10, 0)])) == 1
    assert len(widened("rice beans", [(0, 4, 0), (5, 10, 0)], repeated=True)) == 2


def test_a_value_is_kept_whole_unless_two_slots_share_it():
    number = [(0, 10, "number")]
    assert [slot[:2] for slot in widened("minus five", [(6, 10, 0)], values=number)] == [(0, 10)]
    assert len(widened("minus five", [(0, 5, 1), (6, 10, 0)], values=number)) == 2
    shared = widened("6 am next Friday", [(0, 4, 0), (10, 16, 1)], values=[(0, 16, "time")])
    assert [slot[:2] for slot in shared] == [(0, 4), (5, 16)]


@quick
@given(st.text("ab1 0-'.,@😀\u200d北", min_size=1, max_size=20).map(canonical), st.data())
def test_widened_slots_are_in_order_and_apart(text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    pieces = [(start, end, start % 2) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    slots, done = widened(text, pieces), 0
    for slot in slots:
        assert done <= slot.start < slot.end <= len(text)
        done = slot.end
    assert all(any(slot.start <= start < slot.end for slot in slots) for start, _, _ in pieces)


@quick
@given(st.text(min_size=1))
def test_a_sealed_value_opens_only_with_its_spelling(value):
    sealed = SealedSynonyms.of({("city", "big apple"): value})
    assert sealed.value("city", "Big  Apple") == value
    assert sealed.value("city", "big apples") is sealed.value("name", "big apple") is None
