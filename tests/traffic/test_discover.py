import json
import random

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import meant
from meant.core.arrays import unit_rows
from meant.core.errors import UsageError
from meant.data import read
from meant.traffic import clustering, discovery
from meant.traffic.naming import unused_name
from tests.llm.fake import FakeServer, failure

TOPICS = ("address", "close", "loan", "password")


def group_about(word, groups):
    (group,) = (each for each in groups if word in each.keywords[:2])
    return group


@pytest.fixture(scope="module")
def found(bank, traffic):
    return meant.discover(traffic, model=bank)


def test_finds_the_missing_intents_and_leaves_the_rest(found, traffic, bank):
    for word in TOPICS:
        group = group_about(word, found.groups[:6])
        assert group.size == len(group.rows) >= 4
        assert set(group.examples) <= set(group.texts) <= {traffic[row] for row in group.rows}
        assert group.nearest_intent in bank.intents
    assert "address" in group_about("address", found.groups).name
    grouped = [traffic[row] for group in found.groups for row in group.rows]
    assert not {"hello", "what's my balance", "asdfghjkl", "write me a poem about ducks"} & set(grouped)
    assert grouped.count("how do I change my address") == 2


def test_with_no_model_it_drafts_a_bot_that_trains(toy_rows, tmp_path):
    groups = meant.discover([row["text"] for row in toy_rows], groups=3, output=tmp_path / "bot.yml").groups
    assert sorted(group.rows for group in groups) == [list(range(at, at + 6)) for at in (0, 6, 12)]
    assert all(group.nearest_intent is None for group in groups)
    draft = meant.train(tmp_path / "bot.yml", method="tfidf")
    assert draft.predict("play a song").intent == next(group.name for group in groups if 6 in group.rows)


def test_texts_past_the_sample_join_their_groups(traffic, monkeypatch):
    monkeypatch.setattr(discovery, "_MAX_CLUSTERED", 100)
    group = group_about("address", meant.discover(traffic).groups)
    assert (
        sum("address" in traffic[row] for row in group.rows) >= sum("address" in each for each in traffic) - 2
    )


def test_a_model_with_no_encoder(spelling_model):
    loans = ["can I get a loan", "apply for a loan", "loan rates", "I need a small loan", "personal loan"]
    (group,) = meant.discover(["play some music", *loans, "will it rain"], model=spelling_model).groups
    assert (group.rows, "loan" in group.name) == ([1, 2, 3, 4, 5], True)


@pytest.mark.parametrize(
    "texts", [[], ["", "???"], ["hello"], ["a cat sat", "stock prices fell", "bake bread"]]
)
def test_too_little_gives_no_group(texts, tmp_path):
    assert meant.discover(texts, output=tmp_path / "a.csv").groups == []
    assert not (tmp_path / "a.csv").exists()


def test_one_text_that_comes_often_is_a_group():
    (group,) = meant.discover(["cancel my subscription"] * 4 + ["what a lovely day"]).groups
    assert (group.name, group.rows) == ("cancel_subscription", [0, 1, 2, 3])


@pytest.mark.parametrize("seed", range(6))
def test_any_texts_give_groups_that_never_overlap(seed, traffic):
    draw = random.Random(seed)
    texts = draw.choices([*traffic[:20], "", "👍", "👍👍", "退款", "\ud83d no", "\0"], k=draw.randint(1, 25))
    count = draw.choice([None, 1, 2, 50])
    groups = meant.discover(texts, groups=count).groups
    rows = [row for group in groups for row in group.rows]
    assert len(rows) == len(set(rows))
    assert len({group.name for group in groups}) == len(groups) <= (count or len(texts))


@pytest.mark.parametrize("seed", range(3))
def test_clustering_finds_planted_groups_and_their_number(seed):
    random = np.random.default_rng(seed)
    gold = random.integers(5, size=150)
    vectors = unit_rows(random.normal(size=(5, 64))[gold] + 0.6 * random.normal(size=(150, 64))).astype("f4")
    for count in (5, None):
        assert adjusted_rand_score(gold, clustering.cluster(vectors, [[]] * 150, count, seed)) > 0.95
    expected = silhouette_score(vectors, gold, metric="cosine")
    assert clustering._silhouette(vectors, gold) == pytest.approx(expected, abs=1e-4)


def test_a_name_never_repeats_an_intent():
    assert unused_name(["block card", "lost card"], ["block_card"]) == "lost_card"
    assert unused_name(["Block card!"], ["block-card", "block_card_2"]) == "block_card_3"
    assert unused_name(["out of scope"], []) == "out_of_scope_2"
    assert unused_name(["पता बदलें"], []) == "पता_बदलें"


def test_an_llm_names_the_groups_and_sees_only_their_examples(bank, traffic, found):
    def name(asked):
        return (
            '{"name": "Move House"}'
            if "address" in asked.body["messages"][-1]["content"]
            else "I cannot say."
        )

    with FakeServer(name) as server:
        groups = meant.discover(traffic, model=bank, endpoint=server.url).groups
    assert group_about("address", groups).name == "move_house"
    assert group_about("loan", groups).name == group_about("loan", found.groups).name
    sent = [json.loads(asked.body["messages"][-1]["content"])["messages"] for asked in server.asked]
    assert sent == [group.examples for group in groups]


def test_a_failing_llm_loses_no_group(bank, traffic, found, caplog):
    with FakeServer(lambda _asked: failure(401)) as server:
        assert meant.discover(traffic, model=bank, endpoint=server.url) == found
    assert "named after their keywords" in caplog.text


@pytest.mark.parametrize("options", [{"groups": 0}, {"llm": "qwen"}, {"output": "a.doc"}])
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        meant.discover(["hello"], **options)


def test_the_command_prints_json_and_writes_examples(run, bank_folder, traffic_file, found, tmp_path):
    done = run("discover", traffic_file, "--model", bank_folder, "--json", "-o", tmp_path / "new.csv")
    groups = json.loads(done.stdout)["groups"]
    assert groups == found.to_dict()["groups"]
    assert list(groups[0]) == ["name", "size", "keywords", "examples", "nearest_intent", "rows"]
    assert read(tmp_path / "new.csv").intents == sorted(group["name"] for group in groups)
