"""The workbench and the reports, in a real Chromium."""

import os
import shutil
from itertools import product

import pytest
from playwright.sync_api import expect, sync_playwright

import meant

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = "</script><img src=x onerror=alert(1)><!--"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("These tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails a test whose page raises, breaks its own policy, or asks another host for anything."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console",
        lambda entry: entry.type == "error" and "401" not in entry.text and faults.append(entry.text),
    )
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url)
    )
    yield page
    assert page.locator("img").count() == 0
    page.close()
    assert faults == []


def test_typing_shows_the_answer(page, server):
    page.goto(server.url)
    page.locator("#text").press_sequentially("😀 send $25 to Olivia")
    expect(page.locator("#words")).to_have_text("😀 send $25 to Olivia")
    expect(page.locator("#intent")).to_have_text("transfer_money")
    expect(page.locator("#ranking .track")).to_have_count(5)
    expect(page.locator("#slots")).to_contain_text("Olivia")
    expect(page.locator("#words .in-slot").last).to_have_text("Olivia")
    expect(page.locator("#nearest .clip").first).to_have_text("send $25 to Olivia")

    page.fill(
        "#text", "I lost my card, please block it. It was in my coat, which I left on the bus this morning."
    )
    expect(page.locator("#early")).to_contain_text("Decides block_card after")
    page.fill("#text", MARKUP)
    expect(page.locator("#words")).to_have_text(MARKUP)

    page.fill("#text", "play some jazz")
    expect(page.locator("#answer")).to_contain_text("closest is")
    page.select_option("#model", "small")
    expect(page.locator("#intent")).to_have_text("music")


def test_the_slider_shows_the_figures_of_that_reject_and_moves_the_answer(page, server, bank, bank_test_file):
    page.goto(server.url)
    page.fill("#text", "what is the capital of Peru")
    expect(page.locator("#intent")).to_have_text("out-of-scope")
    for step in (30, 0):
        page.locator("#reject").fill(str(step))
        figures = meant.evaluate(bank, bank_test_file, reject=step / 100)
        shown = page.locator("#traded b").all_inner_texts()
        assert shown[1:] == [f"{figures.out_of_scope.recall:.1%}", f"{figures.rejected:.1%}"]
    expect(page.locator("#intent")).not_to_have_text("out-of-scope")


def test_the_page_asks_for_the_token_and_keeps_it_out_of_the_address(page, guarded, token):
    page.goto(f"{guarded.url}/?token=wrong")
    expect(page.locator("main")).to_contain_text("refused")
    assert "token" not in page.url
    page.fill("#token", token)
    page.keyboard.press("Enter")
    page.fill("#text", "play some jazz")
    expect(page.locator("#intent")).to_have_text("music")
    page.click("text=HTTP API")
    expect(page.locator("main")).to_contain_text("POST /predict")
    expect(page.locator("#Prediction")).to_contain_text("ranking")


def test_a_report_of_150_intents_leads_from_the_matrix_to_the_mistakes(page, tmp_path):
    verbs = "open close find send stop check move copy name hide"
    things = "card loan bill pin cheque coin fee tax rent wage bond fund share gift debt"
    topics = [" ".join(pair) for pair in product(verbs.split(), things.split())]
    intents = dict(zip(topics, [MARKUP, "__proto__", "constructor", *topics[3:]], strict=True))
    rows = [
        {"text": f"{lead} {topic}", "intent": intents[topic]} for topic in topics for lead in ("do", "please")
    ]
    model = meant.train(rows, method="tfidf", reject=0)
    test = [{"text": f"now {topic}", "intent": intents[topic]} for topic in topics]
    test += [{"text": f"open loan {MARKUP}", "intent": MARKUP}] * 2
    meant.evaluate(model, test, report=tmp_path / "report.html")

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#intents tbody tr")).to_have_count(150)
    expect(page.locator("#matrix tbody tr")).to_have_count(18)
    expect(page.locator(".notice")).to_have_count(0)
    page.get_by_title(f"{MARKUP} → __proto__: 2 rows").click()
    expect(page.locator("#mistakes > div > p:first-child")).to_have_text([f"open loan {MARKUP}"] * 2)
    page.fill("#find", "hide debt")
    page.locator("#intents button").click()
    expect(page.locator("#focus")).to_have_value("hide debt")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_commands_write_reports(page, run, toy_folder, toy_rows, bank_file, tmp_path):
    meant.evaluate(toy_folder, toy_rows, report=tmp_path / "seen.html")
    page.goto((tmp_path / "seen.html").as_uri())
    expect(page.locator(".notice")).to_contain_text("trained on")
    assert run("evaluate", toy_folder, bank_file, "--report", toy_folder / "meant.json").returncode == 2

    methods = f"tfidf,embedding,fast:encoder={tmp_path}"
    assert run("compare", bank_file, "--methods", methods, "--report", tmp_path / "all.html").returncode == 0
    page.goto((tmp_path / "all.html").as_uri())
    expect(page.locator("#comparison tbody tr")).to_have_count(2)
    expect(page.locator(".notice")).to_contain_text("failed")
    first = page.locator("#figures").inner_text()
    page.select_option("#model", index=1)
    assert page.locator("#figures").inner_text() != first
