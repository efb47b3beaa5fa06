import json
import random

import pytest

import meant
from meant.analysis.changes import compare_answers, compare_models
from meant.core.dataset import Example, Span
from meant.core.errors import UsageError
from meant.core.prediction import Prediction, Ranked, Slot
from meant.data import read


def pairs(gold, answers):
    return [
        (
            Example(f"text {row}", intent),
            Prediction(f"text {row}", answer, 0.9, [Ranked(answer or "a", 0.9)], []),
        )
        for row, (intent, answer) in enumerate(zip(gold, answers, strict=True))
    ]


def changes(gold, old, new):
    gold, old, new = ([None if letter == "-" else letter for letter in each] for each in (gold, old, new))
    return compare_answers(pairs(gold, old), pairs(gold, new), False)


def test_lists_what_was_fixed_and_broken_by_intent():
    found = changes("aabb--", "abbba-", "aab--b").intents
    assert [(each.text, each.expected, each.old, each.new) for each in found.fixed] == [
        ("text 1", "a", "b", "a"),
        ("text 4", None, "a", None),
    ]
    assert [each.text for each in found.broken] == ["text 3", "text 5"]
    assert [(each.name, each.fixed, each.broken) for each in found.shifts] == [
        ("b", 0, 1),
        (None, 1, 1),
        ("a", 1, 0),
    ]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("aaaaaaaabbbbbbbbcc", "aaaaaaaabbbbbbbbcc", "same"),
        ("aaaaaaaabbbbbbbbcc", "aaaaaa--bbbbbbb-cc", "unclear"),
        ("aaaaaaaabbbbbbbbcc", "aaaaa---bbbbb---cc", "worse"),
        ("aaaaa---bbbbb---cc", "aaaaaaaabbbbbbbbcc", "better"),
        ("aaaaaaaabbbbbbbbcc", "aaaaaaaabbbbbbbb--", "worse"),  # an intent is lost whole
        ("aaaaaaaabb------cc", "a-------bbbbbbbbcc", "worse"),  # one intent's gain hides another's loss
    ],
)
def test_the_verdict(old, new, verdict):
    assert changes("aaaaaaaabbbbbbbbcc", old, new).verdict == verdict


def test_equally_good_models_are_seldom_told_apart():
    draw, gold = random.Random(0), "abcd" * 25

    def noisy():
        return "".join(letter if draw.random() < 0.85 else "-" for letter in gold)

    assert sum(changes(gold, noisy(), noisy()).verdict == "worse" for _ in range(60)) <= 3


def test_repeats_of_a_text_are_one_piece_of_evidence():
    (right, other), (wrong, _) = pairs("aa", "aa"), pairs("aa", "ba")
    assert compare_answers([right] * 20 + [other], [wrong] * 20 + [other], False).verdict == "unclear"


def test_a_loss_in_slots_is_worse_whatever_the_intents_gain():
    def answered(intent, end):
        slots = [Slot("city", 3, end, "", "", 1.0)]
        return [
            (
                Example(text, "a", (Span(3, 11, "city"),)),
                Prediction(text, intent, 0.9, [Ranked(intent, 0.9)], slots),
            )
            for text in (f"to New York {row}" for row in range(8))
        ]

    found = compare_answers(answered("b", 11), answered("a", 6), True)
    assert (found.verdict, len(found.intents.fixed)) == ("worse", 8)
    assert (found.slots.broken[0].old, found.slots.broken[0].new) == ('city: "New York"', 'city: "New"')
    assert [(each.name, each.broken) for each in found.slots.shifts] == [("city", 8)]


@pytest.fixture(scope="module")
def lesser(bank_file):
    """It lacks half of the intents, and all slots."""
    data = read(bank_file)
    return meant.train([each for each in data.examples if each.intent in data.intents[::2]], method="tfidf")


def test_gates(bank, lesser, bank_test_file):
    def failures(model, **gates):
        return meant.evaluate(model, bank_test_file, **gates).failures

    assert failures(bank, against=lesser, fail_if_worse=True, fail_under={"accuracy": "80%"}) == []
    assert failures(lesser, against=bank) == []
    assert "worse" in failures(lesser, against=bank, fail_if_worse=True)[0]
    low, unmeasured = failures(lesser, fail_under={"macro-f1": 0.9, "slots.f1": 0.1})
    assert ("under 0.9" in low, "cannot be measured" in unmeasured) == (True, True)
    assert compare_models(lesser, bank, read(bank_test_file).examples).verdict == "better"


@pytest.mark.parametrize(
    "gates",
    [
        {"fail_if_worse": True},
        *({"fail_under": each} for each in ({"joy": 1}, {"accuracy": 90}, {"accuracy": "nan"})),
    ],
)
def test_a_mistyped_gate_is_refused(bank, bank_test_file, gates):
    with pytest.raises(UsageError):
        meant.evaluate(bank, bank_test_file, **gates)


def test_a_failed_gate_exits_1_and_still_writes_the_report(run, bank_folder, lesser, bank_file, tmp_path):
    lesser.save(tmp_path / "new")
    texts = [{"text": each.text, "intent": each.intent} for each in read(bank_file).examples]
    data, report = tmp_path / "test.jsonl", tmp_path / "changes.html"
    data.write_text("".join(json.dumps(row | {"text": row["text"] + " <b>"}) + "\n" for row in texts))
    done = run(
        "evaluate", tmp_path / "new", data, "--against", bank_folder, "--fail-if-worse", "--report", report
    )
    assert done.returncode == 1
    assert "Intents broken" in done.stdout
    assert "Failed: The new model is worse" in done.stderr
    page = report.read_text("utf-8")
    assert ("&lt;b&gt;" in page, "<b>" in page, "new against bank" in page) == (True, False, True)
