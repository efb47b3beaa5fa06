import gzip
import io
import os
import pickle
import sys
import tracemalloc

import pandas as pd
import pytest

from meant.core.context import NO_CONTEXT, Context
from meant.core.errors import DataError
from meant.data.cells import cell_of, json_text
from meant.data.texts import open_texts


def texts_of(path, **options):
    with open_texts(path, **options) as texts:
        return texts.columns, [row.text for row in texts]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.txt", "hi, you\n\ncafé\n", ["text"]),
        ("a.txt", "hi, you\r\n\r\ncafé".encode("utf-16"), ["text"]),
        ("a.txt.gz", gzip.compress("\ufeffhi, you\n\ncafé\n".encode()), ["text"]),
        ("a.csv", "hi, you\n\ncafé\n", ["text"]),
        ("a.csv", "text\nhi, you\n\ncafé\n", ["text"]),
        ("a.csv", 'Query\n"hi, you"\n""\ncafé\n', ["Query"]),
        ("a.csv", 'id,Query\n1,"hi, you"\n\n3,café\n', ["id", "Query"]),
        ("a.csv", "Questions\n\nid;message\n1;hi, you\n2;\n3;café\n", ["id", "message"]),
        ("a.dat", "id\ttext\n1\thi, you\n2\t\n3\tcafé\n", ["id", "text"]),
        ("a.jsonl", '{"text": "hi, you"}\n\n{"text": "café", "id": 3}\n', ["text", "id"]),
        ("a.txt", '{"query": "hi, you"}\n{"query": null}\n{"query": "café"}', ["query"]),
        ("a.json", '[{"text": "hi, you"}, {"text": ""}, {"text": "café"}]', ["text"]),
        ("a.json", '["hi, you", "", "café"]', ["text"]),
    ],
)
def test_every_row_comes_in_order(put, name, content, columns):
    assert texts_of(put(name, content)) == (columns, ["hi, you", "", "café"])


@pytest.mark.parametrize(
    "lines",
    [
        ["text", "me"],
        ["help, question", "plain"],
        ["hi, you", "bye, you"],
        ['"open', "[a]\0\x0b\u2028b"],
        ["", " "],
        [],
    ],
)
def test_plain_lines_are_taken_as_they_are(put, lines):
    assert texts_of(put("a.txt", "".join(f"{line}\n" for line in lines))) == (["text"], lines)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv"])
def test_cells_are_kept(tmp_path, suffix):
    rows = [{"id": "007", "body": "hello", "intent": "a"}, {"id": "008", "body": "bye", "intent": "b"}]
    path = tmp_path / f"a.{suffix}"
    getattr(pd.DataFrame(rows), f"to_{suffix}".replace("xlsx", "excel"))(path, index=False)
    with open_texts(path) as texts:
        assert [(row.text, row.cells) for row in texts] == [(row["body"], row) for row in rows]


def test_the_text_column_can_be_named(put):
    path = put("a.csv", "Kunde,Frage\nKim,wo denn\n")
    assert texts_of(path, text_column="Frage") == (["Kunde", "Frage"], ["wo denn"])
    with pytest.raises(DataError, match="--text-column"):
        texts_of(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"txt": "b"}\n', "a.jsonl:2: this row has no 'text'"),
        ("a.txt", "a\n" + "b" * 1_000_001, "a.txt:2: a text is over the limit"),
    ],
    ids=["no text", "too long"],
)
def test_a_bad_row_is_named(put, name, content, message):
    with pytest.raises(DataError, match=message):
        texts_of(put(name, content))


def test_standard_input_yields_a_line_before_the_next_arrives(monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as pipe:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
        with open_texts("-") as texts:
            os.write(writer, b"text,intent\n")
            assert next(iter(texts)).text == "text,intent"
            os.write(writer, b"\ncaf\xe9")
            os.close(writer)
            assert [row.text for row in texts] == ["", "caf\ufffd"]


def test_an_accent_may_first_come_after_the_head(put, monkeypatch):
    monkeypatch.setattr("meant.data.texts._HEAD_BYTES", 100)
    assert texts_of(put("a.txt", "hello\n" * 50 + "café\n"))[1][-1] == "café"


def test_memory_does_not_grow_with_the_input(put, monkeypatch):
    monkeypatch.setattr("meant.data.texts._HEAD_BYTES", 10_001)
    path = put("a.csv", "id,text\n" + f"1,{'é' * 500}\n" * 10_000)
    tracemalloc.start()
    with open_texts(path) as texts:
        count = sum(row.text == "é" * 500 for row in texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 10_000
    assert peak < path.stat().st_size / 10


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "a", "context": {"locale": "de_CH", "x": 1}}\n{"text": "b", "context": "web"}'),
        ("a.csv", 'text,context\na,"{""locale"": ""de-CH""}"\nb,web\n'),
    ],
)
def test_a_context_is_an_object_and_anything_else_is_an_ordinary_cell(put, name, content):
    with open_texts(put(name, content)) as texts:
        first, second = texts
    assert (first.context, second.context) == (Context(locale="de-CH"), NO_CONTEXT)
    assert second.cells["context"] == "web"
    with pytest.raises(DataError, match=rf"{name}:\d: The locale is"):
        texts_of(put(name, content.replace("CH", "?")))


@pytest.mark.parametrize(("name", "form"), [("a.jsonl", "{0}\n{0}\n"), ("a.json", "[{0}]")])
def test_numbers_keep_their_digits(put, name, form):
    line = '{"id": 0.12345678901234567890123, "x": [1.10, {"y": 1e400}], "z": 2.5, "text": "a"}'
    with open_texts(put(name, form.format(line))) as texts:
        cells = pickle.loads(pickle.dumps(dict(next(iter(texts)).cells)))
    assert json_text(cells) == line
    assert cell_of(cells["id"]) == "0.12345678901234567890123"
