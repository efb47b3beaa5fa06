import json

import pytest

from meant.data import read


@pytest.fixture(scope="module")
def data(bank_file, tmp_path_factory):
    rows = [{"text": each.text, "intent": each.intent} for each in read(bank_file).examples]
    spans = [(5, 99), (0, 5), (6, 8)]
    faulty = [
        {"text": "I cannot remember the PIN of my card", "intent": "exchange_rate"},
        {"text": "Block my card", "intent": "block_card"},
        {"text": "operator", "intent": "greet"},
        {"text": "good day to you", "intent": "Greet"},
        {
            "text": "send money to Ann",
            "intent": "transfer_money",
            "slots": [{"start": start, "end": end, "name": "x"} for start, end in spans],
        },
        *(
            {"text": text, "intent": "lost_card"}
            for text in [
                "my card is lost",
                "lost my credit card",
                "card stolen",
                "I can't find my card",
                "freeze the lost card",
            ]
        ),
        *({"text": f"thanks for tip number {number}", "intent": "thank"} for number in range(130)),
    ]
    path = tmp_path_factory.mktemp("check") / "data.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in faulty + rows))
    return path


def test_finds_each_kind_of_fault_with_its_line(run, data):
    result = json.loads(run("check", data, "--json").stdout)

    def found(kind):
        return [each for each in result["findings"] if each["kind"] == kind]

    assert f"{data}:2" in found("repeat")[0]["places"]
    assert f"{data}:3" in found("conflict")[0]["places"]
    assert f"{data}:4" in found("similar-labels")[0]["places"]
    assert [each["message"] for each in found("thin-intent")] == ["Greet has 1 distinct example"]
    assert found("lopsided")[0]["message"].startswith("thank has 138")
    assert found("overlap")[0]["message"].startswith("block_card and lost_card")
    assert {each["places"][0] for each in found("bad-span")} == {f"{data}:5"}
    for fault in ("no part of the text", "with a space", "inside a word", "overlaps"):
        assert any(fault in each["message"] for each in found("bad-span"))
    first = result["suspects"][0]
    assert (first["place"], first["suggested"]) == (f"{data}:1", "change_pin")
    assert result["words"]["change_pin"][0] == "pin"


def test_the_terminal_report(run, data):
    report = run("check", data)
    assert report.returncode == 0
    assert f'{data}:1: "I cannot remember the PIN of my card" is under exchange_rate' in report.stdout
