import pytest

from meant.core.dataset import Example, Span
from meant.core.errors import DataError
from meant.data import read
from meant.data.formats.tags import tagged


def test_fasttext(fixtures):
    assert read(fixtures / "fasttext.txt").examples == [
        Example("where is my parcel", "track"),
        Example("money back from the café", "refund"),
        Example("late, so refund it", ("track", "refund")),
    ]


def test_xsid_keeps_the_sentence_as_written(fixtures):
    assert read(fixtures / "xsid.conll").examples == [
        Example("Ship to São Paulo, now", "ship", (Span(8, 17, "city"), Span(19, 22, "when"))),
        Example("order # 12", "track", (Span(8, 10, "order-id"),)),
    ]


def test_conll_with_the_intent_last_or_absent(put, caplog):
    expected = [Example("# Oslo", "ship", (Span(2, 6, "city"),)), Example("hi", "greet")]
    assert read(put("a.txt", "# O\nOslo B-city\nship\n\nhi O\ngreet")).examples == expected
    bare = read(put("b.conll", "-DOCSTART- -X- O\n\nto TO O\nOslo NNP I-LOC\n"))
    assert bare.examples == [Example("to Oslo", "default", (Span(3, 7, "LOC"),))]
    assert "names no intent" in caplog.text


@pytest.mark.parametrize(
    ("tags", "slots"),
    [
        ("B-x I-x O", ["a b"]),
        ("I-x I-x I-y", ["a b", "c"]),
        ("B-x B-x I-x", ["a", "b c"]),
        ("I-x O I-x", ["a", "c"]),
        ("B-x E-x S-x", ["a b", "c"]),
        ("U-x B-x L-x", ["a", "b c"]),
    ],
)
def test_tag_schemes(tags, slots):
    text, spans = tagged(["a", "b", "c"], tags.split(), "")
    assert [text[span.start : span.end] for span in spans] == slots


def test_a_seq_in_tree(put, tmp_path):
    for split in ("train", "valid", "test"):
        put(f"atis/{split}/seq.in", "to  Oslo \n")
        put(f"atis/{split}/seq.out", "O B-city\n")
        put(f"atis/{split}/label", "fly#fare\n")
    dataset = read(tmp_path / "atis")
    spans = (Span(3, 7, "city"),)
    assert dataset.examples == [
        Example("to Oslo", "fly#fare", spans, split=each) for each in ("test", None, "dev")
    ]
    assert not dataset.passed_over
    assert read(tmp_path / "atis/test").examples[0].split is None

    put("atis/test/seq.out", "O\n")
    with pytest.raises(DataError, match=r"seq.out:1: 1 tags for 2 tokens"):
        read(tmp_path / "atis")
    put("atis/test/label", "a\nb\n")
    with pytest.raises(DataError, match=r"label has 2 lines and seq.in has 1"):
        read(tmp_path / "atis")


def test_folders_of_text_files(put, tmp_path):
    put("mail/train/1.txt", "a ticket\r\nto Oslo\n")
    put("mail/bus/1.txt", '{"when, exactly')
    put("mail/README.txt", "notes")
    put("mail/about.json", {"version": 1})
    expected = [Example('{"when, exactly', "bus"), Example("a ticket\nto Oslo", "train")]
    assert read(tmp_path / "mail").examples == expected

    put("split/train/good/1.txt", "fine")
    put("split/test/good/1.txt", "great")
    assert read(tmp_path / "split").examples == [
        Example("great", "good", split="test"),
        Example("fine", "good"),
    ]

    put("lines/bus.txt", "one, please\n\ntwo\n")
    put("lines/train.txt", "three\n")
    expected = [Example("one, please", "bus"), Example("two", "bus"), Example("three", "train")]
    assert read(tmp_path / "lines").examples == expected


@pytest.mark.parametrize("name", ["{}.csv", "{}.txt", "bot_{}.tsv", "{}/part-1.csv"])
def test_split_files_in_a_folder(put, tmp_path, name):
    for split in ("train", "test"):
        put(name.format(split), f"text,label\n{split},x\n")
    assert read(tmp_path).examples == [Example("test", "x", split="test"), Example("train", "x")]
