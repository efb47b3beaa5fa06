"""Sheets as people keep them, and files with a slip in them."""

from contextlib import suppress
from random import Random

import pytest

from meant.core.dataset import Example
from meant.core.errors import DataError, UsageError
from meant.data import read
from meant.data.texts import open_texts

GROUPS = {"greet": ["hello", "hi there", "good day"], "bye": ["bye", "see you", "talk soon"]}
CLEAN = [Example(text, intent) for intent, texts in GROUPS.items() for text in texts]


def sheet(header, row, separator):
    return header + "".join(row.format(intent, separator.join(texts)) for intent, texts in GROUPS.items())


def texts_of(path):
    with open_texts(path) as texts:
        return [row.text for row in texts]


@pytest.mark.parametrize(
    "content",
    [
        sheet("Intent,Utterance\n", "{},{}\n", "\n,"),
        sheet("Intent;Text;Note\n", "{};;\n;{};\n\n", ";\n;"),
        sheet("intent,text\n", '{},"{}"\n', "\n"),
        sheet("Examples,Intent\n", '"- {1}",{0}\n', "\n- "),
        sheet("intent,phrases\n", "{},{}\n", " | "),
        sheet("intent,phrases\n", "{},{}\n", "; "),
        sheet("intent,phrases\n", "{},\"['{}']\"\n", "', '"),
        sheet("Intent,Example 1,Example 2,Example 3,Example 4\n", "{},{}\n", ","),
    ],
)
def test_a_label_that_stands_once(put, content):
    dataset = read(put("a.csv", content))
    assert (dataset.examples, dataset.passed_over) == (CLEAN, {})


@pytest.mark.parametrize(
    "content",
    [
        "text,intent\nhello,greet\nhi there,\ngood day,\nbye,bye\nsee you,\ntalk soon,\n",
        sheet("intent,examples\n", '{},"{}"\n', ", "),
    ],
)
def test_a_sheet_that_could_be_either_names_the_flag(put, content):
    path = put("a.csv", content)
    with pytest.raises(DataError, match=r"a.csv:2: .*--layout groups"):
        read(path)
    assert read(path, layout="groups").examples == CLEAN
    assert len(read(path, layout="rows").examples) == 2


@pytest.mark.parametrize("header", ["text,intent,suggested_intent", "intent,text,suggested_intent"])
def test_rows_that_nobody_has_labelled_yet_are_passed_over(put, header):
    rows = [
        {"text": each.text, "intent": "" if at % 3 else each.intent, "suggested_intent": "greet"}
        for at, each in enumerate(CLEAN)
    ]
    lines = [header, *(",".join(row[column] for column in header.split(",")) for row in rows)]
    for source in (put("a.csv", "\n".join(lines)), rows):
        dataset = read(source)
        assert (dataset.examples, dataset.passed_over) == (CLEAN[::3], {"rows with no label": 4})
    with pytest.raises(DataError, match="no label column"):
        read(put("b.csv", "text,suggested_intent\nhi there,greet\ngood day,greet\n"))


def test_short_texts_under_an_intent_are_not_taken_for_labels(put):
    with pytest.raises(DataError, match="--layout columns"):
        read(put("a.csv", "Greeting,Order status\nhello,where is it\nhi,track it\nhey,has it shipped\n"))
    one_each = "".join(f"where is order {n},track_{n}\n" for n in range(5))
    assert len(read(put("b.csv", one_each)).intents) == 5


def test_a_column_for_each_intent(put):
    path = put("a.csv", "say_hello,yes\nhi there,yes\ngood day to you,sure\nhow do you do,\n")
    with pytest.raises(DataError, match="--layout columns"):
        read(path)
    examples = read(path, layout="columns").examples
    assert [each.intent for each in examples] == ["say_hello", "yes", "say_hello", "yes", "say_hello"]
    with pytest.raises(UsageError, match="rows, groups, columns"):
        read(path, layout="wide")


@pytest.mark.parametrize("text", ["perdí mi tarjeta", "我的银行卡丢了怎么办"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_stray_byte_is_refused_with_its_line(put, monkeypatch, text, ending):
    row = f"{text},lost{ending}".encode()
    path = put("a.csv", f"text,intent{ending}".encode() + row * 40 + b"caf\xe9" + row)
    for head in (100, 10**6):
        monkeypatch.setattr("meant.data.texts._HEAD_BYTES", head)
        for use in (read, texts_of):
            with pytest.raises(DataError, match=r"a.csv:42: .*not UTF-8"):
                use(path)


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("gb18030", ["谢谢", "我的银行卡丢了怎么办", "查一下我的余额", "我想给朋友转账", "今天天气怎么样"]),
        ("cp932", ["カードをなくしました", "残高を教えてください", "ありがとう", "振込をしたいです"]),
        ("cp1252", ["perdí mi tarjeta", "¿cuál es mi saldo?", "envía 40 € a José"]),
    ],
)
def test_a_code_page_is_still_read(put, encoding, texts):
    path = put(
        "a.csv",
        "".join(f"{text},a\n" for text in ["text", *texts]).replace("text,a", "text,intent").encode(encoding),
    )
    assert [each.text for each in read(path).examples] == texts


def test_two_stray_quotes_swallow_no_rows(put):
    texts = ['"where is it', "hello", "bye", 'a tv of 55"', "thanks"]
    content = "text\tintent\n" + "".join(f"{text}\task\n" for text in texts)
    path = put("a.tsv", content)
    assert [each.text for each in read(path).examples] == texts_of(path) == texts
    for use in (read, texts_of):
        with pytest.raises(DataError, match=r"a.csv:2: a quote .* line 5"):
            use(put("a.csv", content.replace("\t", ",")))


@pytest.mark.parametrize("text", ["Hi,\nmy card is lost", "hello, you\nbye, you", "a,b\nc\nd"])
def test_a_text_of_several_lines_is_one_text(put, text):
    path = put("a.csv", f'text,intent\n"{text}",a\nok,a\n')
    assert [each.text for each in read(path).examples] == texts_of(path) == [text, "ok"]


@pytest.mark.parametrize(
    "second",
    ["\ufefftext,intent\nhi,a", '\ufeff"text","intent"\nhi,a', "Text,Intent\nhi,a", "label,query\na,hi"],
)
def test_joined_files(put, second):
    path = put("a.csv", f"\ufefftext,intent\nhello,a\nbye,b\n{second}\n")
    assert read(path).examples == [Example("hello", "a"), Example("bye", "b"), Example("hi", "a")]


@pytest.mark.parametrize(
    "content",
    [
        "text,intent,note\nbye,leave,\nhello, how are you,greet\nhi,greet,\n",
        "text,intent,note\nbye,leave\nsend 1,000 dollars,pay\nhi,pay\n",
        "intent,text,note\nleave,bye\ngreet,hello, how are you\ngreet,hi\n",
    ],
)
def test_an_unquoted_comma_is_refused_with_its_line(put, content):
    with pytest.raises(DataError, match=r"a.csv:3: the text seems to run on"):
        read(put("a.csv", content))


def test_numbers_as_labels_are_no_split_numbers(put):
    rows = "".join(f"order {n},10{n},101\n" for n in range(4))
    assert len(read(put("a.csv", "text,intent,predicted_intent\n" + rows)).intents) == 4


def test_no_two_stray_quotes_lose_a_row(put):
    random = Random(0)
    for _ in range(100):
        separator, ending = random.choice(",;\t"), random.choice(["\n", "\r\n"])
        rows = [[random.choice(GROUPS["greet"]), random.choice("ab")] for _ in range(6)]
        opening, closing = (rows[at] for at in sorted(random.sample(range(6), 2)))
        opening[0] = '"' + opening[0]
        closing[random.randint(0, 1)] += '"'
        step = random.choice([1, -1])
        content = "".join(separator.join(row[::step]) + ending for row in [["text", "intent"], *rows])
        with suppress(DataError):
            assert len(texts_of(put("a.csv", content))) == len(read(put("a.csv", content)).examples) == 6


def test_a_space_before_one_label_is_no_unquoted_comma(put):
    assert read(put("a.csv", "text,intent\nhi,greet\nbye, leave\nhello,greet\n")).intents == [
        "greet",
        "leave",
    ]


def test_a_table_that_starts_with_a_mention_is_no_lu_file(put):
    content = "@ list my cards,cards\n@bank show my cards,cards\n@bank hello there,greet\n"
    assert read(put("a.csv", content)).intents == ["cards", "greet"]


def test_texts_with_commas_and_no_header_stay_whole(put):
    lines = ["my card is lost, help", "send it to me, now", "what is my balance, please"]
    assert texts_of(put("a.csv", "\n".join(lines))) == lines
