import gzip

import pandas as pd
import pyarrow
import pytest
from openpyxl import Workbook
from pyarrow.parquet import write_table

from meant.core.dataset import Example
from meant.core.errors import DataError
from meant.data import read

ROWS = [
    ("where is my parcel", "track"),
    ("has the café order shipped", "track"),
    ("I’d like my money back", "refund"),
    ("refund the big plan", "refund"),
]
CLEAN = [Example(*row) for row in ROWS]
LITERAL = ["yes", "no", "null", "NA", "None", "007", "1.0", "nan", "a+b", "a, b", "[a]", "a|b", "faq#x"]


def table(header, row="{text},{label}\n", rows=ROWS):
    return header + "".join(row.format(text=text, label=label, n=n) for n, (text, label) in enumerate(rows))


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "content",
    [
        table("text,intent\n"),
        table("Sentence;Category\r\n", "{text};{label}\r\n"),
        table("UTTERANCE\tClass\n", "{text}\t{label}\n"),
        table("query|label\r", "{text}|{label}\r"),
        table("sep=;\nUser Utterance;Intent Name\n", "{text};{label}\n"),
        table("text, intent\n", '"{text}", "{label}"\n'),
        table(" intent ,id,text,note\n", " {label}\xa0,{n},{text},seen\n"),
        table(",text,label,\n", "{n},{text},{label},\n"),
        table("Our intents\nas of May,\n\ntext,intent\n", "{text},{label}\n,\n\n"),
        table("text,intent\n", rows=ROWS[:2]) + table("text,intent\n", rows=ROWS[2:]),
        table("text,Absicht\n"),
        table("text,intent,predicted_intent\n", "{text},{label},other\n"),
        table("text,predicted_intent,confidence\n", "{text},{label},0.9\n"),
        table("text,intent,predicted_intent\n", "{text},,{label}\n"),
        table("Intents, as of May\nid,text,intent\n", "{n},{text},{label}\n"),
        table(""),
        table("Our intents\n"),
        table("", "{label}\t{text}\n"),
        table("", "{n};{text};{label}\n"),
        table("text,intent\n").encode("utf-8-sig"),
        table("text\tintent\n", "{text}\t{label}\n").encode("utf-16"),
        table("text,intent\n").encode("cp1252"),
        gzip.compress(table("text,intent\n").encode()),
    ],
)
def test_a_table_as_people_save_it_equals_the_clean_one(put, content):
    dataset = read(put("data.csv", content))
    assert dataset.examples == CLEAN
    assert not dataset.passed_over


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("Frage,Absicht\n"), "--text-column and --label-column"),
        (table("query,utterance,label\n", "{text},{text},{label}\n"), "'query', 'utterance'.*--text-column"),
        (table("id,text\n", "{n},{text}\n"), "no label column.*--label-column"),
        (table("intent\n", "{label}\n"), "no text column.*--text-column"),
        (table("", "{text},{label},{label}\n"), "by number"),
        ("text,intent\nhi,greet\nwell, hello,greet\n", r"data.csv:3: 3 cells"),
        ('text,intent\nhi,greet\n"hello,greet\nbye,leave\n', r"data.csv:3: a quote"),
        ("text,intent\n", "No example found"),
        ("", "No example found"),
    ],
)
def test_an_unclear_table_names_its_cause(put, content, message):
    with pytest.raises(DataError, match=message):
        read(put("data.csv", content))


def test_columns_by_name_or_number(put):
    german = put("de.csv", table("Frage,Absicht\n"))
    assert read(german, text_column="frage", label_column="Absicht").examples == CLEAN
    numbered = put("bare.csv", table("", "{text},2,{label}\n"))
    assert read(numbered, text_column="1", label_column="3").examples == CLEAN
    assert read(numbered, text_column="1", label_column="2").intents == ["2"]
    with pytest.raises(DataError, match="--label-column names 'Ziel'"):
        read(german, text_column="Frage", label_column="Ziel")


def test_a_label_that_looks_like_a_header_is_data(put):
    rows = [("what time is it", "question"), ("who are you", "question"), ("stop it now", "order")]
    assert read(put("data.csv", table("", rows=rows))).examples == [Example(*row) for row in rows]


def test_line_breaks_in_cells_keep_places_exact_and_gaps_are_counted(put, caplog):
    path = put("data.csv", 'text,intent\n"two\nlines",a\nno label,\n,a\nlast,Out-of-scope\n')
    dataset = read(path)
    assert [(each.text, each.intent, each.place) for each in dataset.examples] == [
        ("two\nlines", "a", f"{path}:2"),
        ("last", None, f"{path}:6"),
    ]
    assert dataset.passed_over == {"rows with no label": 1, "rows with no text": 1}
    assert read(dataset) == dataset
    assert [record.message for record in caplog.records] == [
        f"Passed over rows with no label: 1 (first at {path}:4); rows with no text: 1 (first at {path}:5)."
    ]


def test_tsv_without_quoting_keeps_its_quotes(put):
    rows = [('"hello" he said', "a"), ('"open', "b"), ("plain", "a")]
    path = put("data.tsv", table("text\tlabel\n", "{text}\t{label}\n", rows))
    assert read(path).examples == [Example(*row) for row in rows]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "yml"])
def test_words_that_parsers_convert_stay_as_written(put, tmp_path, suffix):
    path, words = tmp_path / f"data.{suffix}", LITERAL[:10]
    if suffix == "xlsx":
        words = LITERAL
        workbook(path, data=[("text", "intent"), *((word, word) for word in words)])
    elif suffix == "csv":
        words = LITERAL
        put(path.name, "text,intent\n" + "".join(f'"{word}","{word}"\n' for word in words))
    else:
        put(path.name, "nlu:\n" + "".join(f"- intent: {word}\n  examples:\n  - {word}\n" for word in words))
    assert read(path).examples == [Example(word, word) for word in words]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_russian(put, encoding):
    rows = [("заблокируйте карту", "карта"), ("где мой заказ", "заказ")]
    path = put("data.csv", table("text,intent\n", rows=rows).encode(encoding))
    assert read(path).examples == [Example(*row) for row in rows]


def test_one_label_with_its_accent_coded_two_ways(put):
    assert read(put("data.csv", "text,intent\na,café\nb,cafe\u0301\n")).intents == ["café"]


def test_workbook_sheets_and_number_formats(tmp_path):
    path = tmp_path / "bot.xlsx"
    book = workbook(
        path,
        notes=[("Ask Kim about these",)],
        train=[("Our intents",), (), ("Label", "Query"), (7, "seven"), (1, "one"), (2, True)],
        test=[("text", "intent"), ("held out", "x")],
    )
    book["train"]["A4"].number_format, book["train"]["A5"].number_format = "000", "0.0"
    book.save(path)
    dataset = read(path)
    assert dataset.examples == [
        Example("seven", "007"),
        Example("one", "1.0"),
        Example("TRUE", "2"),
        Example("held out", "x", split="test"),
    ]
    assert dataset.examples[0].place == f"{path}[train]:4"
    assert dataset.passed_over == {"sheets with no text and label columns": 1}


def test_a_label_that_is_merged_down_belongs_to_each_row(tmp_path):
    path = tmp_path / "bot.xlsx"
    book = workbook(path, data=[("Our intents",), ("text", "intent"), *ROWS])
    for cells in ("A1:B1", "B3:B4", "B5:B9"):
        book["data"].merge_cells(cells)
    book.save(path)
    assert read(path).examples == CLEAN


def test_an_empty_label_cell_is_a_gap_in_every_kind_of_table(put, tmp_path):
    path = put("data.csv", table("text,intent\n") + "not labelled yet,\nwho won,out-of-scope\n")
    pd.read_csv(path).to_parquet(tmp_path / "data.parquet")
    for source in (path, pd.read_csv(path), tmp_path / "data.parquet"):
        dataset = read(source)
        assert dataset.examples == [*CLEAN, Example("who won", None)]
        assert dataset.passed_over == {"rows with no label": 1}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("text,label,intent,confidence\n", "{text},{label},track,0.9\n"),
        ("text,True Label,confidence,intent,predicted_confidence\n", "{text},{label},1,other,0.1\n"),
        ("text,label,intent,confidence\n", "{text},,{label},0.9\n"),
        ("text,category,intent,confidence\n", "{text},shoes,{label},0.9\n"),
        ("text,label,intent\n", "{text},{n},{label}\n"),
        (
            "text;label;intent;confidence;slots\n",
            '{text};{label};x;1;[{{"start": 0, "end": 1, "name": "n"}}]\n',
        ),
    ],
)
def test_a_persons_labels_come_before_a_models_answers(put, header, row):
    assert read(put("data.csv", table(header, row))).examples == CLEAN


@pytest.mark.parametrize("header", ["text,category,intent,confidence\n", "text,label,intent,seen\n"])
def test_two_columns_of_the_same_labels_that_differ_need_a_choice(put, header):
    path = put("data.csv", table(header, "{text},{label},track,0.9\n"))
    with pytest.raises(DataError, match=r"differ on some rows.*--label-column"):
        read(path)
    assert read(path, label_column=header.split(",")[1]).examples == CLEAN


@pytest.mark.parametrize("feature", ['{"feature": {"names": ["a", "b"]}}', '[{"names": ["a", "b"]}]'])
def test_parquet_with_a_list_of_classes(tmp_path, feature):
    metadata = {"huggingface": '{"info": {"features": {"labels": ' + feature + "}}}"}
    write_table(
        pyarrow.table({"text": ["hi"], "labels": [[1, 0]]}, metadata=metadata), tmp_path / "a.parquet"
    )
    assert read(tmp_path / "a.parquet").examples == [Example("hi", ("b", "a"))]


def test_parquet_with_class_names(tmp_path):
    features = b'{"info": {"features": {"label": {"names": ["track", "refund"]}, "text": {}}}}'
    columns = {"text": [text for text, _ in ROWS], "label": [0, 0, 1, 1]}
    write_table(pyarrow.table(columns, metadata={b"huggingface": features}), tmp_path / "data.parquet")
    assert read(tmp_path / "data.parquet").examples == CLEAN


@pytest.mark.parametrize(
    ("labels", "intents"),
    [
        ([1, 2, None], ["1", "2"]),
        (pd.array([1, 2, None], dtype="Int64"), ["1", "2"]),
        (pd.Categorical(["nan", "out-of-scope", None]), ["nan", None]),
        ([["a", "b"], [], ["a"]], [("a", "b"), None, ("a",)]),
        (["['a', 'b']", '["a"]', "[]"], [("a", "b"), ("a",), None]),
    ],
)
def test_dataframe_labels(labels, intents):
    dataset = read(pd.DataFrame({"Query": ["x", "y", "z"], "label": labels}))
    assert [example.intent for example in dataset.examples] == intents
