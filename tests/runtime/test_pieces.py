from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.text import is_blank
from meant.runtime.text.segments import Cutter, cut, words

FRAGMENTS = [
    *".,!?;:\"')…。，、」।؟１3aI \n\t\x00\ud800中あก้👍\u0301",
    *["Dr.", "e.g.", "word", "http://", "www.", "a.b", ". ", "1，5", " " * 40, "x" * 99, "." * 15],
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=40).map("".join)


def pieces(text, **how):
    return [text[start:end] for start, end in cut(text, **how)]


@pytest.mark.parametrize(
    "expected",
    [
        ["I lost my card,", "please block it.", "Thanks!", "Is it done?"],
        ["It costs $1,250.50 at 10:30,", "or 3.5%."],
        ["Dr. J. Smith of Acme Inc. left the U.S. on Jan. 5,", "e.g. by air."],
        ["See https://a.example/x?y=1,2.html,", "or write to a.b@c.example."],
        ['He said "stop."', "(She did.)", "So did I.", "Then..."],
        ["slow ,", "dull .", ". . and long ."],
        ["1. Open it.", "Wait for 2.", "Go"],
        ["मेरा कार्ड खो गया।", "इसे बंद करें।"],
        ["أين بطاقتي؟", "ضاعت،", "ساعدني"],
    ],
)
def test_cuts_at_marks_but_not_in_numbers_abbreviations_or_addresses(expected):
    assert pieces(" ".join(expected)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["我的卡丢了，", "请冻结。", "「好吗？」", "谢谢"],
        ["价格是１，０００．５元,", "太贵了!", "不买"],
        ["カードをなくしました。", "止めて、", "ください"],
    ],
)
def test_cuts_where_no_space_follows_a_mark(expected):
    assert pieces("".join(expected)) == expected


def test_line_breaks_cut_and_commas_can_be_kept():
    text = "  Dear all,\r\n\r\nwell, it broke; again. Help\nBob "
    assert pieces(text, clauses=False) == ["Dear all,", "well, it broke; again.", "Help", "Bob"]


def test_text_without_marks_is_cut_by_words():
    assert pieces("a b c d e f g", most_words=3) == ["a b c", "d e f", "g"]
    assert pieces("一二三四五六七八九", most_words=2) == ["一二三四", "五六七八", "九"]
    thai = pieces("บัตรของฉันหายช่วยอายัดให้หน่อย" * 3, most_words=2)
    assert len(thai) > 5
    assert all(piece[0].isalpha() for piece in thai)  # no vowel sign is parted from its letter
    assert max(map(len, pieces("x" * 10_000, most_words=5))) == 500


def test_words():
    assert list(words(" ab, c 中文字")) == [(1, 4), (5, 6), (7, 9), (9, 10)]


def test_a_piece_is_given_as_soon_as_a_character_follows_it():
    cutter = Cutter()
    assert list(cutter.feed("pay 3.")) == []
    assert list(cutter.feed("5 now,")) == []
    assert list(cutter.feed(" ")) == [(0, 12, "pay 3.5 now,")]
    assert list(cutter.feed("ok ")) == []
    assert list(cutter.finish()) == [(13, 15, "ok")]


@pytest.mark.parametrize("unit", [" ", ".", "a", "a ", "。", "中", "1，", "\u0301", "http://"])
def test_a_cutter_keeps_little_of_an_endless_text(unit):
    cutter = Cutter(most_words=2)
    for _ in range(100):
        list(cutter.feed(unit * 100))
    assert len(cutter._kept) < 3000


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TEXTS, st.sampled_from([1, 3, 40]), st.booleans(), st.sampled_from([1, 2, 7, 1000]))
def test_pieces_cover_the_text_and_chunks_change_nothing(text, most_words, clauses, size):
    spans = list(cut(text, most_words=most_words, clauses=clauses))
    assert not any(is_blank(text[start:end]) for start, end in spans)
    assert all(is_blank(text[a[1] : b[0]]) for a, b in pairwise([(0, 0), *spans, (len(text), 0)]))

    cutter = Cutter(most_words=most_words, clauses=clauses)
    found = [piece for at in range(0, len(text), size) for piece in cutter.feed(text[at : at + size])]
    assert [*found, *cutter.finish()] == [(start, end, text[start:end]) for start, end in spans]
