import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import meant
from meant.core.errors import UsageError
from meant.data import read

WHO = [
    "My neighbour",
    "The old librarian",
    "A cousin of mine",
    "Our goat",
    "The painter",
    "Her violin teacher",
]
DID = [
    "walked along",
    "wrote a poem about",
    "dreamed of",
    "once photographed",
    "never liked",
    "often sketches",
]
WHAT = ["the harbour", "an orchard in bloom", "the northern hills", "a ruined tower", "the village green"]
CUE_INTENTS = ("block_card", "change_pin", "find_branch", "talk_to_human")


def filler(draw, count):
    return [f"{draw.choice(WHO)} {draw.choice(DID)} {draw.choice(WHAT)}." for _ in range(count)]


def hidden(cue, draw, count=5):
    sentences = filler(draw, count)
    sentences.insert(draw.randrange(count + 1), cue)
    return " ".join(sentences)


def test_a_cue_in_the_last_paragraph_counts(bank):
    chatter = " ".join(filler(random.Random(0), 120))
    text = f"{chatter}\n\nPlease send $25 to Olivia."
    short, answer, idle = bank.predict_many(["hello", text, chatter])
    assert (short.intent, answer.intent, idle.intent) == ("greet", "transfer_money", None)
    assert [(slot.name, text[slot.start : slot.end]) for slot in answer.slots] == [
        ("amount", "$25"),
        ("recipient", "Olivia"),
    ]


def test_stops_at_the_cue_and_points_at_it(bank):
    draw, cue = random.Random(1), "I lost my debit card."
    text = " ".join([*filler(draw, 3), cue, *filler(draw, 30)])
    answer = bank.predict(text, early=True)
    assert answer.intent == "block_card"
    assert text[answer.evidence.start : answer.evidence.end] == cue
    assert answer.read == answer.evidence.end
    assert [slot.text for slot in answer.slots] == ["debit"]


def test_with_no_cue_it_reads_to_the_end(bank):
    text = " ".join(filler(random.Random(2), 8))
    answer = bank.predict(text, early=True)
    assert (answer.intent, answer.read, answer.evidence) == (None, len(text), None)


def test_learns_the_cues_hidden_in_long_training_texts(bank_file):
    draw = random.Random(3)
    cues = [each for each in read(bank_file).examples if each.intent in CUE_INTENTS]
    rows = [{"text": hidden(each.text.rstrip("?!") + ".", draw), "intent": each.intent} for each in cues]
    model = meant.train(rows)
    for cue, intent in [
        ("I want to change my PIN.", "change_pin"),
        ("Where is the closest branch?", "find_branch"),
    ]:
        text = hidden(cue, draw, 12)
        answer = model.predict(text, early=True)
        assert (answer.intent, model.predict(text).intent) == (intent, intent)
        assert text[answer.evidence.start : answer.evidence.end] == cue


@pytest.fixture(scope="module")
def topics():
    draw = random.Random(4)
    words = {
        "sport": "goal striker league coach stadium penalty match referee",
        "money": "shares profit bank inflation market investors bond earnings",
    }

    def article(topic):
        pool = f"{words[topic]} the a of today said new after with".split()
        return " ".join(draw.choices(pool, k=40))

    return [{"text": article(topic), "intent": topic} for topic in words for _ in range(60)]


def test_the_fitted_rule_skips_most_of_a_plain_text(topics):
    model = meant.train(topics[::2], reject=0)
    result = meant.evaluate(model, topics[1::2], early=True)
    assert result.accuracy >= 0.95
    assert result.share_read < 0.5


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, 40), st.booleans())
def test_live_chunks_give_the_answer_of_the_whole_text(bank, seed, size, with_cue):
    text = hidden("I forgot my PIN." if with_cue else "Then it got dark.", random.Random(seed))
    reader = bank.reader()
    for start in range(0, len(text), size):
        reader.feed(text[start : start + size])
    live, whole = reader.finish(), bank.predict_many(["hello", text], early=True)[1]
    assert (live.intent, live.read, live.evidence) == (whole.intent, whole.read, whole.evidence)
    assert live.confidence == pytest.approx(whole.confidence, abs=1e-3)


def test_other_methods_refuse_to_decide_early(toy_rows):
    with pytest.raises(UsageError, match="cannot decide early"):
        meant.train(toy_rows, method="tfidf").predict("hello", early=True)


@pytest.mark.parametrize("early", [False, True])
def test_a_greeting_does_not_decide_a_letter(bank, early):
    chatter = " ".join(filler(random.Random(5), 12))
    letter = f"Good morning,\n{chatter}\nMy new card has not come yet.\nThank you so much,\nAnna"
    assert bank.predict(letter, early=early).intent == "card_delivery"
    assert bank.predict("Good morning", early=early).intent == "greet"
