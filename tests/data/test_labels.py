import pandas as pd
import pytest

from meant.core.errors import DataError
from meant.data.labels import read_labels

DESCRIBED = {"card_lost": "lost, or stolen", "no": ""}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yml", "card_lost: lost, or stolen\nno:\n"),
        ("a.txt", "# ours\ncard_lost: lost, or stolen\nno:\n"),
        ("a.yml", "labels:\n- card_lost: lost, or stolen\n- no\n"),
        ("a.csv", 'id,Description,Intent\n1,"lost, or stolen",card_lost\n\n2,,no\n'),
        ("a.csv", 'card_lost,"lost, or stolen"\nno\n'),
        ("a.txt", "label;description\ncard_lost;lost, or stolen\nno;\n"),
        ("a.txt", "card_lost\tlost, or stolen\nno\n"),
        ("a.json", DESCRIBED),
        ("a.md", "# Our labels\n- card_lost: lost, or stolen\n- no\n"),
        ("a.txt", "# our labels\ncard_lost: lost, or stolen\nno\n"),
        ("a.txt", "1. card_lost - lost, or stolen\n2. no\n"),
        ("a.csv", "# our labels\nEtiqueta;Descripción\ncard_lost;lost, or stolen\nno;\n"),
        ("a.jsonl", '{"label": "card_lost", "description": "lost, or stolen"}\n{"label": "no"}\n'),
    ],
)
def test_labels_with_descriptions(put, name, content):
    assert read_labels(put(name, content)) == DESCRIBED


@pytest.mark.parametrize(
    "labels", [["label", "arts, culture", "faq: hours", "007"], ["faq:hours", "faq:price"], ["one"]]
)
def test_a_label_a_line(put, labels):
    path = put("labels.txt", "\ufeff" + " \r\n\n".join(labels))
    assert read_labels(path) == read_labels(labels) == dict.fromkeys(labels, "")


def test_a_workbook(tmp_path):
    pd.DataFrame(DESCRIBED.items(), columns=["Name", "Description"]).to_excel(tmp_path / "a.xlsx")
    assert read_labels(tmp_path / "a.xlsx") == DESCRIBED


def test_a_mapping_in_python():
    assert read_labels({"card_lost": "lost, or stolen", "no": None}) == DESCRIBED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\nb\na \n", r"a.txt:3: the label 'a' is repeated from .*a.txt:1"),
        ("a.yml", "a: one\na: two\n", "a.yml:2: .*'a' is repeated"),
        ("a.csv", "label,description\n,orphan\n", "a.csv:2: a label is empty"),
        ("a.json", ["a", " "], "item 2: a label is empty"),
        ("a.txt", "a\nout-of-scope\n", "where no label fits"),
        ("a.txt", "\n", "No label found"),
        ("a.csv", "Tunniste;Kuvaus\na;the first\nb;the second\n", "a.csv:1: .*looks like a header"),
        ("a.txt", "```\na\n```\n", "a.txt:1: .*fence"),
        ("a.txt", "café\ncafe\u0301\n", "repeated"),
    ],
)
def test_mistakes(put, name, content, message):
    with pytest.raises(DataError, match=message):
        read_labels(put(name, content))
