import json
import subprocess
import sys

from meant.data import read


def convert(*arguments):
    command = [sys.executable, "-c", "from meant.cli import main; main()", "convert", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_a_bot_becomes_json_lines_and_a_lexicon(fixtures, tmp_path):
    result = convert(fixtures / "rasa.yml", "-o", tmp_path / "bot.jsonl")
    assert result.returncode == 0
    assert "8 examples" in result.stdout
    assert result.stderr.count("Passed over") == 1
    original, back = read(fixtures / "rasa.yml"), read([tmp_path / "bot.jsonl", tmp_path / "bot.lexicon.yml"])
    assert (back.examples, back.lexicon) == (original.examples, original.lexicon)


def test_standard_output_holds_only_the_examples(fixtures):
    result = convert(fixtures / "clu.json", "--language", "de", "-o", "/dev/stdout")
    assert json.loads(result.stdout) == {"text": "nach Köln", "intent": "Ship", "split": "test"}


def test_the_input_is_not_replaced(put):
    path = put("a.csv", "Text;Label\nhello;greet\n")
    result = convert(path, "-o", path)
    assert (result.returncode, path.read_text()) == (2, "Text;Label\nhello;greet\n")
    assert "also an input" in result.stderr
