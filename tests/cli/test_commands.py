import csv
import gzip
import json
import os
import subprocess
import sys

import pytest

from meant.methods.table import NAMES


@pytest.fixture
def table(toy_rows, tmp_path):
    path = tmp_path / "intents.tsv.gz"
    path.write_bytes(
        gzip.compress(
            "".join(["text\tintent\n", *("{text}\t{intent}\n".format(**row) for row in toy_rows)]).encode()
        )
    )
    return path


def assert_one_message(result, *words):
    assert (result.returncode, result.stdout) == (2, "")
    assert "Traceback" not in result.stderr
    message = result.stderr.splitlines()[-1]
    assert message.startswith("Error: ")
    assert all(word in message for word in words), message


def test_trains_and_predicts_without_torch(table, tmp_path):
    def run_without(modules, *arguments):
        code = (
            f"import sys; sys.modules.update(dict.fromkeys({modules!r})); from meant.cli import main; main()"
        )
        return subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
        ).stdout

    report = run_without(["torch", "transformers"], "train", table, "-o", tmp_path / "bot")
    assert "3 intents from 18 examples" in report
    assert "Expected accuracy" in report
    heavy = ["torch", "transformers", "sklearn", "scipy", "onnx", "huggingface_hub"]
    lines = run_without(heavy, "predict", tmp_path / "bot", "is it raining", "qwrtz").splitlines()
    assert [line.split()[0] for line in lines] == ["weather", "out-of-scope"]


def test_lines_in_give_as_many_results_out(run, bank_folder):
    texts = ["hello", "", "I lost my card", "  ", "who won the match"]
    output = run(
        "predict", bank_folder, "--input", "-", "--json", "--top", 2, input="\n".join(texts) + "\n"
    ).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    assert [each["text"] for each in answers] == texts
    assert [each["intent"] for each in answers] == ["greet", None, "block_card", None, None]
    assert list(answers[0]) == ["text", "intent", "confidence", "ranking", "slots"]
    assert len(answers[0]["ranking"]) == 2


def test_answers_a_waiting_program_line_by_line(bank_folder):
    command = [sys.executable, "-m", "meant", "predict", bank_folder, "--input", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for text, intent in (("hello", "greet"), ("bye now", "goodbye")):
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline().split()[0] == intent


def test_a_table_keeps_its_columns_and_its_text_stays_text(run, bank_folder, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text('id,Message,intent\n007,"hello, you",mine\n=1+1,who won the match,\n')
    assert run("predict", bank_folder, "--input", source, "--output", output).returncode == 0
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
    assert [(row["id"], row["intent"], row["predicted_intent"]) for row in rows] == [
        ("007", "mine", "greet"),
        ("'=1+1", "", "out-of-scope"),
    ]
    assert_one_message(run("predict", bank_folder, "--input", source, "--output", source), "also an input")
    assert source.read_text().startswith("id,Message,intent\n")


def test_slots_are_marked_and_text_cannot_drive_the_terminal(run, bank_folder):
    output = run("predict", bank_folder, "is there a branch in NYC", "\x1b[2J[bold]hi\nthere").stdout
    assert "[NYC](city: New York)" in output
    assert "\\x1b[2J[bold]hi\\nthere" in output


def test_evaluate(run, bank_folder, bank_test_file):
    result = json.loads(run("evaluate", bank_folder, bank_test_file, "--json").stdout)
    shown = run("evaluate", bank_folder, bank_test_file).stdout
    assert result["examples"] == 40
    assert f"{result['accuracy']:.1%}" in shown
    assert all(words in shown for words in ("Out-of-scope recall", "Calibration error", "block_card"))


def test_methods_and_help_come_from_the_table(run):
    assert [each["name"] for each in json.loads(run("methods", "--json").stdout)] == list(NAMES)
    assert "label-embedding" in run("methods").stdout
    assert "predict" in run("--help").stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, ["data.csv"]),
        ("", ["No example", "data.csv"]),
        ("text,colour,size\nhi,red,big\n", ["--label-column"]),
    ],
)
def test_a_bad_file_gets_one_message(run, tmp_path, content, words):
    if content is not None:
        (tmp_path / "data.csv").write_text(content)
    assert_one_message(run("train", tmp_path / "data.csv", "-o", tmp_path / "bot"), *words)
    assert not (tmp_path / "bot").exists()


def test_a_missing_model_and_a_folder_that_is_no_model(run, table, tmp_path):
    assert_one_message(run("predict", tmp_path / "bot", "hi"), "No model found", "meant train")
    assert_one_message(run("train", table, "-o", tmp_path), table.name, "Choose another folder")


def test_no_network_for_the_first_download(run, table, tmp_path):
    offline = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert_one_message(
        run("train", table, "-o", tmp_path / "bot", env=offline), "Could not download", "--encoder"
    )


def test_a_full_disk_leaves_the_model(run, table, tmp_path):
    resource = pytest.importorskip("resource")
    assert run("train", table, "-o", tmp_path / "bot", "--method", "tfidf").returncode == 0
    limit = (1_000_000, 1_000_000)
    result = run(
        "train",
        table,
        "-o",
        tmp_path / "bot",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert_one_message(result, "Could not save", "Nothing there was lost")
    assert run("predict", tmp_path / "bot", "play some jazz").stdout.startswith("music")
