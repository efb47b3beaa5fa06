"""Labelling and retraining: the page in a real Chromium, and the routes under it."""

import shutil

import pytest
from playwright.sync_api import expect

import meant
from meant.core.errors import MeantError
from meant.data import read
from meant.server.settings import Settings, check_labelling

LABEL = {"text": "a text", "intent": "greet", "slots": []}


def saved(path):
    return {each.text: each for each in read(path).examples} if path.exists() and path.stat().st_size else {}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def decide(page, *keys):
    """Presses the keys on the open text, and returns that text once the server has the decision."""
    expect(page.locator("#pick")).to_be_focused()
    text = "".join(page.locator("#pick > :not(.tag)").all_text_contents())
    press(page, *keys)
    expect(page.locator("#saved")).not_to_contain_text("not saved")
    return text


@pytest.fixture
def arguments(bank_folder, bank_file, bank_test_file, tmp_path):
    folder = shutil.copytree(bank_folder, tmp_path / "bank")
    sources = [
        "--data",
        bank_test_file,
        "--train",
        bank_file,
        "--traffic",
        bank_file.with_name("traffic.txt"),
    ]
    return [folder, *sources, "--save-to", tmp_path / "labels.jsonl"]


def test_a_session_from_the_inbox_to_a_new_model(page, serve, arguments, bank):
    folder, labels, server = arguments[0], arguments[-1], serve(*arguments)
    page.goto(f"{server.url}/#inbox")
    suggestion = page.inner_text("#suggestion")
    accepted = decide(page, "Enter")
    assert (saved(labels)[accepted].intent or "out-of-scope") == suggestion
    undone = decide(page, "2", "u")
    assert decide(page, "o") == undone
    assert saved(labels)[undone].intent is None
    skipped = decide(page, "s")
    marked = decide(
        page, "ArrowRight", "Shift+ArrowRight", "Enter", *"opener", "Enter", "i", *"<b>x", "Enter"
    )
    example = saved(labels)[marked]
    assert (example.intent, example.slots[0].name, example.slots[0].start) == ("<b>x", "opener", 0)
    assert len(marked[: example.slots[0].end].split()) == 2
    assert list(saved(labels)) == [accepted, undone, marked]

    # A second tab goes on where the first is, and the first follows it.
    other = page.context.new_page()
    other.goto(f"{server.url}/#inbox")
    assert decide(other, "o") not in (accepted, undone, skipped, marked)
    other.close()
    expect(page.locator("#inbox h2")).to_have_text("Inbox: 45 of 50 left")

    # A decision that the server never got outlasts both its death and a reload.
    server.stop()
    press(page, "o")
    expect(page.locator("#saved")).to_contain_text("1 decision not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    server = serve(*arguments, port=server.port)
    page.goto(f"{server.url}/#groups")
    expect(page.locator("#saved")).to_have_text("5 labels in labels.jsonl")

    page.locator("#groups").get_by_text("address").click()
    *kept, stray = page.locator("#members bdi").all_inner_texts()
    page.locator("#members input").last.uncheck()
    before = saved(labels)
    for keys in [("i", *"moved", "Enter", "u"), ("i", *"moved", "Enter")]:
        assert saved(labels) == before
        press(page, *keys)
        expect(page.locator("#saved")).not_to_contain_text("not saved")
    assert [text for text, each in saved(labels).items() if each.intent == "moved"] == kept
    assert stray not in kept

    page.click("#to-retrain")
    page.click("#retrain")
    expect(page.locator("#basis")).to_contain_text("40 labelled rows that neither model was trained on")
    expect(page.locator("#trial")).to_contain_text("2 new intents")
    assert server.post("/predict", {"text": kept[0]}).json["model"] == meant.load(folder).id == bank.id
    assert server.post("/workbench/adopt", {"id": "another"}).status == 409
    page.click("#adopt")
    expect(page.locator("#adopted")).to_contain_text("bank.previous")
    expect(page.locator("#bar #facts")).to_contain_text("17 intents")
    assert server.post("/predict", {"text": kept[0]}).json["intent"] == "moved"
    assert meant.load(folder.with_name("bank.previous")).id == bank.id

    check_refusals(server, labels)
    assert server.post("/workbench/retraining", {}).status == 202
    assert server.post("/workbench/retraining", {}).status == 409
    server.process.terminate()
    assert server.process.wait() == 0, server.log


def check_refusals(server, labels):
    before = labels.read_bytes()
    for path in ("labels", "retraining", "adopt", "discard"):
        for headers in ({"Origin": "http://other.test"}, {"Host": "other.test"}):
            assert server.post(f"/workbench/{path}", {"save": [LABEL]}, **headers).status == 403
    slot = {"start": 0, "end": 3, "name": "x"}
    for fault in (
        {"text": " ?"},
        {"intent": ""},
        {"intent": " "},
        {"intent": "a\nb"},
        {"slots": [slot | {"end": 99}]},
        {"slots": [slot, slot]},
        {"file": "other.jsonl"},
    ):
        assert server.post("/workbench/labels", {"save": [LABEL, LABEL | fault]}).status == 422, fault
    assert labels.read_bytes() == before


def test_without_save_to_nothing_is_written_and_the_token_guards_the_rest(
    serve, server, toy_folder, bank_file, token
):
    assert server.post("/workbench/labels", {"save": [LABEL]}).status == 404
    reading = serve(toy_folder, "--traffic", bank_file.with_name("traffic.txt"), "--token", token)
    for path, body in {"labels": {"save": [LABEL]}, "retraining": {}, "adopt": {"id": "x"}}.items():
        assert reading.post(f"/workbench/{path}", body).status == 401
        assert reading.post(f"/workbench/{path}", body, Authorization=f"Bearer {token}").status == 403
    assert {reading.get(f"/workbench/{path}").status for path in ("status", "inbox", "groups")} == {401}
    assert len(reading.get("/workbench/inbox", Authorization=f"Bearer {token}").json["picks"]) == 50
    reading.stop()


def test_flags_that_could_lose_labels_are_refused_at_the_start(toy_folder, tmp_path):
    labels = tmp_path / "labels.jsonl"
    for flags, reason in [
        ({"save_to": labels, "workers": 2}, "--workers 1"),
        ({"train": [labels]}, "--save-to"),
        ({"save_to": labels, "train": [labels]}, "also an input"),
        ({"save_to": labels, "traffic": [tmp_path]}, "also an input"),
        ({"save_to": labels, "log": labels}, "also an input"),
        ({"save_to": toy_folder / "labels.jsonl"}, "inside the model"),
        ({"save_to": tmp_path / "labels.yml"}, "ends in one of"),
        ({"traffic": [tmp_path / "absent.txt"]}, "absent.txt"),
    ]:
        with pytest.raises(MeantError, match=reason):
            check_labelling(Settings({"toy": toy_folder}, **flags))
    assert not list(tmp_path.iterdir())
