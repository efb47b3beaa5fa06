"""The workbench's Test tab and the reports, in a real Chromium."""

import csv
import json
from datetime import date
from itertools import product

from playwright.sync_api import expect

import meant

MARKUP = "</script><img src=x onerror=alert(1)><!--"


def shown_figures(page):
    expect(page.locator(".dimmed[aria-busy=true]")).to_have_count(0)
    lines = page.locator("#figures").inner_text().splitlines()
    return dict(zip(lines[::2], lines[1::2], strict=True))


def move_slider_to(page, share):
    slider = page.locator("#reject")
    slider.fill("0")
    while page.inner_text("#share") != f"--reject {share}":
        assert slider.input_value() != slider.get_attribute("max")
        slider.press("ArrowRight")


def assert_figures_agree(page, figures):
    shown = shown_figures(page)
    assert shown["Accuracy"] == f"{figures.accuracy:.1%}"
    assert shown["Out of scope caught"] == f"{figures.out_of_scope.recall:.1%}"
    assert shown["In scope rejected"] == f"{figures.rejected:.1%}"
    expect(page.locator("#mistakes > div")).to_have_count(round((1 - figures.accuracy) * figures.examples))


def test_typing_shows_the_answer(page, server):
    page.goto(server.url)
    page.locator("#text").press_sequentially("😀 send $25 to Olivia")
    expect(page.locator("#words")).to_have_text("😀 send $25 to Olivia")
    expect(page.locator("#intent")).to_have_text("transfer_money")
    expect(page.locator("#ranking .track")).to_have_count(5)
    expect(page.locator("#slots")).to_contain_text("$25 = 25")
    expect(page.locator("#words .in-slot").last).to_have_text("Olivia")
    expect(page.locator("#nearest .clip").first).to_have_text("send $25 to Olivia")
    page.locator('#words [tabindex="0"]').press("ArrowRight")
    expect(page.locator("#weight")).to_contain_text("send: ")

    page.fill(
        "#text", "I lost my card, please block it. It was in my coat, which I left on the bus this morning."
    )
    expect(page.locator("#early")).to_contain_text("Decides block_card after")
    page.fill("#text", MARKUP)
    expect(page.locator("#words")).to_have_text(MARKUP)
    page.fill("#text", "play some jazz")
    expect(page.locator("#answer")).to_contain_text("closest is")


def test_the_answer_has_refusals_corrections_requests_and_the_expected_slot(page, server):
    page.goto(server.url)
    page.fill("#text", "don't block my card")
    expect(page.locator(".verdict .refused")).to_have_text("turns down block_card")
    page.fill("#text", "what is my balnce")
    expect(page.locator("#words .corrected")).to_have_text("balnce")
    page.fill("#text", "block my card and send $25 to Olivia")
    expect(page.locator("#requests li")).to_contain_text(["block_card", "transfer_money"])
    page.fill("#text", "40")
    page.select_option("#expect", "amount")
    expect(page.locator("#slots")).to_contain_text("amount 40 = 40")


def test_an_answer_that_is_awaited_hides_the_one_before(page, server):
    page.goto(server.url)
    page.fill("#text", "block my card")
    expect(page.locator("#intent")).to_have_text("block_card")
    held = []
    page.route("**/workbench/answer*", lambda route: held.append(route))
    page.fill("#text", "what is my balance")
    expect(page.get_by_text("Waiting for the answer")).to_be_visible()
    expect(page.locator("#intent")).to_be_hidden()
    held[0].continue_()
    expect(page.locator("#intent")).to_have_text("check_balance")


def test_a_model_for_other_intents_gets_a_notice_in_place_of_figures(page, server):
    page.goto(server.url)
    page.fill("#text", "play some jazz")
    expect(page.locator("#figures")).to_be_visible()
    page.select_option("#model", "small")
    expect(page.locator("#intent")).to_have_text("music")
    expect(page.locator(".notice")).to_contain_text("small lacks 15 intents of this data")
    expect(page.locator("#figures")).to_have_count(0)


def test_every_figure_and_list_follows_the_slider(page, server, bank, bank_test_file):
    page.goto(server.url)
    page.fill("#text", "what is the capital of Peru")
    expect(page.locator("#intent")).to_have_text("out-of-scope")
    for share in (0.3, 0):
        move_slider_to(page, share)
        assert_figures_agree(page, meant.evaluate(bank, bank_test_file, reject=share))
        expect(page.locator("#commands")).to_contain_text(f"meant serve bank --reject {share}")
    expect(page.locator("#intent")).not_to_have_text("out-of-scope")


def test_the_page_follows_a_new_model_and_a_restart(page, serve, toy_rows, renamed, tmp_path):
    folder, data = tmp_path / "toy", tmp_path / "rows.jsonl"
    meant.train(toy_rows, method="tfidf", reject=0.004).save(folder)
    data.write_text("".join(json.dumps(row) + "\n" for row in toy_rows))
    first = serve(folder, "--data", data)
    page.goto(first.url)
    page.fill("#text", "play some jazz")
    expect(page.locator("#share")).to_have_text("--reject 0.004")
    expect(page.locator(".notice")).to_contain_text("trained on all of these 18 rows")

    renamed.save(folder)
    expect(page.locator("#intent")).to_have_text("MUSIC")
    expect(page.locator("#facts")).to_contain_text(renamed.id[:8])
    expect(page.locator(".notice")).to_contain_text("lacks 3 intents")

    first.stop()
    expect(page.locator(".alerts")).to_contain_text("does not answer")
    page.fill("#text", "will it rain today")
    serve(folder, port=first.port)
    expect(page.locator("#intent")).to_have_text("WEATHER")
    expect(page.locator(".notice")).to_have_count(0)


def test_the_page_asks_for_the_token_and_keeps_it_out_of_the_address(page, guarded, token):
    page.goto(f"{guarded.url}/?token=wrong")
    expect(page.locator("main")).to_contain_text("refused")
    assert "token" not in page.url
    page.keyboard.type("still wrong\n")
    page.wait_for_function("() => document.activeElement.selectionStart === 0")
    page.keyboard.type(f"{token}\n")
    page.fill("#text", "play some jazz")
    expect(page.locator("#intent")).to_have_text("music")

    page.evaluate("sessionStorage.clear()")
    page.goto(f"{guarded.url}/?token={token}")
    expect(page.locator("#text")).to_be_focused()
    page.click("text=HTTP API")
    expect(page.locator("main")).to_contain_text("export MEANT_TOKEN")
    expect(page.locator("#Prediction")).to_contain_text("ranking")
    assert page.url == f"{guarded.url}/docs"
    with page.expect_download() as download:
        page.click("text=openapi.json")
    assert "/predict" in json.loads(download.value.path().read_text())["paths"]


def test_a_report_of_150_intents_leads_to_every_mistake(page, tmp_path):
    verbs = "open close find send stop check move copy name hide"
    things = "card loan bill pin cheque coin fee tax rent wage bond fund share gift debt"
    topics = [" ".join(pair) for pair in product(verbs.split(), things.split())]
    intents = dict(zip(topics, [MARKUP, "__proto__", "constructor", *topics[3:]], strict=True))
    rows = [
        {"text": f"{lead} {topic}", "intent": intents[topic]} for topic in topics for lead in ("do", "please")
    ]
    model = meant.train(rows, method="tfidf", reject=0)
    test = [{"text": f"now {topic}", "intent": intents[topic]} for topic in topics[:-1]]
    test += [{"text": f"=open loan {MARKUP}", "intent": MARKUP}] * 60
    test += [{"text": f"now {topics[-1]}", "intent": None}]
    meant.evaluate(model, test, report=tmp_path / "report.html")

    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.locator("#intents tbody tr")).to_have_count(150)
    expect(page.locator("#intents tbody tr").last).to_contain_text(f"{topics[-1]}–0")
    expect(page.locator("#pairs tbody tr").first).to_have_text(f"{MARKUP} → __proto__60")
    expect(page.locator("#matrix tbody tr")).to_have_count(24)
    page.get_by_title(f"{MARKUP} → __proto__: 60 rows").click()
    page.get_by_text("Show more (10 left)").click()
    expect(page.locator("#mistakes > div > p:first-child")).to_have_text([f"=open loan {MARKUP}"] * 60)
    with page.expect_download() as download:
        page.click("text=Download CSV")
    _, *lines = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [line[:3] for line in lines] == [[f"'=open loan {MARKUP}", MARKUP, "__proto__"]] * 60

    page.keyboard.type("/hide gift")
    page.locator("#intents tbody button").click()
    expect(page.locator("#focus")).to_have_value("hide gift")
    name = page.locator("#map .name:visible").nth(7)
    chosen = name.inner_text()
    name.click()
    expect(page.locator("#focus")).to_have_value(chosen)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_report_names_its_data_and_follows_its_slider(page, bank, bank_test_file, tmp_path):
    meant.evaluate(bank, bank_test_file, reject=0.025, report=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#source")).to_have_text(f"bank-test.csv · {date.today()}")
    expect(page.locator("#share")).to_have_text("--reject 0.025")
    move_slider_to(page, 0)
    assert_figures_agree(page, meant.evaluate(bank, bank_test_file, reject=0))


def test_a_report_lists_the_mistakes_of_a_slot(page, bank, tmp_path):
    rows = [
        {"text": text, "intent": "transfer_money", "slots": [{"start": 0, "end": 4, "name": name}]}
        for text, name in [("send it over", "verb"), ("wire it over", "recipient")]
    ]
    meant.evaluate(bank, rows, report=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#slot-figures").get_by_text("verb").click()
    expect(page.locator("#slot-mistakes > div")).to_contain_text(['missed: verb "send" → nothing'])
    expect(page.locator("#slot-mistakes > div")).to_have_count(1)


def test_the_commands_write_reports(page, run, toy_folder, bank_file, tmp_path):
    assert run("evaluate", toy_folder, bank_file, "--report", toy_folder / "meant.json").returncode == 2

    methods = f"tfidf,embedding,fast:encoder={tmp_path}"
    assert run("compare", bank_file, "--methods", methods, "--report", tmp_path / "all.html").returncode == 0
    page.goto((tmp_path / "all.html").as_uri())
    expect(page.locator("#comparison tbody tr")).to_have_count(2)
    expect(page.locator(".notice")).to_contain_text("failed")
    expect(page.locator("#intent")).to_have_text(f"Choose {page.input_value('#model')}")
    first = shown_figures(page)
    page.select_option("#model", page.locator("#model option:not(:checked)").inner_text())
    assert shown_figures(page) != first
