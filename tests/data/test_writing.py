import csv
import gzip
import os
import stat
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from meant.core.context import NO_CONTEXT, Context
from meant.core.dataset import Dataset, Example, Lexicon, Lookup, Span
from meant.core.errors import MeantError, UsageError
from meant.data import read, write
from meant.data.cells import guarded, unguarded
from meant.data.output import replacing
from meant.values import KINDS

PROPERTY = settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
AWKWARD = st.sampled_from("=+-@'\",;|\t\r\n \0#:\\1\x85\u2028\ufeff📦İß")
TEXTS = st.text(AWKWARD | st.characters(codec="utf-8"), min_size=1, max_size=12).filter(str.strip)
NAMES = st.sampled_from(
    ["yes", "007", "None", "=sum", "'=x", "a+b", "a, b", "[a]", "đặt vé", "заказ", "intent", "a: b"]
)


@st.composite
def examples(draw):
    text = draw(TEXTS)
    start = draw(st.integers(0, len(text) - 1))
    span = Span(
        start, draw(st.integers(start + 1, len(text))), "slot", *draw(st.tuples(*[st.none() | NAMES] * 4))
    )
    span = replace(span, parsed=draw(st.sampled_from([None, {"kind": "money", "value": 1.5, "unit": None}])))
    return Example(
        text,
        draw(st.none() | NAMES | st.lists(NAMES, min_size=1, max_size=3, unique=True).map(tuple)),
        draw(st.sampled_from([(), (span,)])),
        draw(st.none() | st.dictionaries(NAMES, st.none() | NAMES, max_size=2)),
        draw(st.none() | TEXTS),
        draw(st.sampled_from([None, "dev", "test"])),
        context=draw(st.sampled_from([NO_CONTEXT, Context("2027-03-01T09:30:00", "UTC", "en", ("a",), ())])),
    )


SPELLINGS = st.dictionaries(
    NAMES, st.lists(st.sampled_from(["no", "1.0", "~", "é 📦"]), min_size=1, unique=True), min_size=1
)
LOOKUPS = st.builds(Lookup, SPELLINGS, st.booleans(), st.sampled_from([1.0, 0.5]), st.booleans())
LEXICONS = st.builds(
    Lexicon,
    SPELLINGS,
    st.dictionaries(NAMES | st.just("values"), LOOKUPS, max_size=2),
    st.dictionaries(NAMES, st.just([r"\d{5}", " a: '#' "]), max_size=1),
    *[st.sets(NAMES, max_size=2)] * 2,
    *[st.dictionaries(NAMES, st.sampled_from(KINDS), max_size=2)] * 2,
)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv.gz"])
@PROPERTY
@given(
    st.builds(
        Dataset,
        st.lists(examples(), min_size=1, max_size=5),
        LEXICONS | st.builds(Lexicon),
        locale=st.sampled_from([None, "no"]),
        timezone=st.sampled_from([None, "UTC"]),
    )
)
def test_round_trips_are_exact(tmp_path, name, dataset):
    assert read(write(dataset, tmp_path / name)) == dataset


@PROPERTY
@given(examples(), NAMES)
def test_rasa_round_trips_or_says_what_it_lost(tmp_path, caplog, example, intent):
    slots = tuple(replace(span, entity=None) for span in example.slots)
    given = [Example("first", "first"), Example(example.text, intent, slots)]
    caplog.clear()
    back = read(write(Dataset(given), tmp_path / "nlu.yml"))
    assert (back.examples == given) != ("cannot hold" in caplog.text)


def test_rasa_keeps_its_own_data(fixtures, tmp_path):
    dataset = read(fixtures / "rasa.yml")
    back = read(write(dataset, tmp_path / "nlu.yml"))
    assert (back.examples, back.lexicon) == (dataset.examples, dataset.lexicon)


def test_rasa_gets_a_lookup_under_each_slot_of_its_entity(fixtures, tmp_path, caplog):
    lexicon = read(write(read(fixtures / "snips.json"), tmp_path / "nlu.yml")).lexicon
    assert lexicon == Lexicon({"Oslo": ["Christiania"]}, {"to": Lookup({"Oslo": [], "Christiania": []})})
    assert "closed lookups, written as open: 1" in caplog.text


@pytest.mark.parametrize(("name", "kept"), [("a.jsonl", "\ud83d"), ("a.csv", "\ufffd"), ("a.yml", "\ufffd")])
def test_half_a_surrogate_pair_moves_no_span(tmp_path, name, kept):
    spans = (Span(2, 6, "city"),)
    back = read(write(Dataset([Example("\ud83d Oslo", "ship", spans)]), tmp_path / name))
    assert back.examples == [Example(f"{kept} Oslo", "ship", spans)]


def test_cells_stay_text_and_other_scripts_stay_readable(tmp_path):
    texts = ["=1+1", "+1", "-a", "@a", "\t=a", " =a", "-5", "'tis"]
    write(Dataset([Example(text, "đặt vé") for text in texts]), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as stream:
        assert list(csv.reader(stream))[1:] == [
            ["'" * (at < 6) + text, "đặt vé"] for at, text in enumerate(texts)
        ]


@PROPERTY
@given(st.text(AWKWARD))
def test_the_guard_is_undone_exactly(cell):
    assert unguarded(guarded(cell)) == cell
    assert not guarded(cell).startswith(("=", "+", "@"))


def test_a_lexicon_that_is_an_input_is_left_alone(fixtures, tmp_path):
    inputs = write(read(fixtures / "snips.json"), tmp_path / "bot.jsonl")
    assert write(read(inputs), tmp_path / "bot.csv", inputs=inputs)[1] == inputs[1]
    with inputs[1].open("a") as lexicon:
        lexicon.write("# my note\n")
    with pytest.raises(UsageError, match="also an input"):
        write(read(inputs), tmp_path / "bot.tsv", inputs=inputs)
    assert not (tmp_path / "bot.tsv").exists()


def test_the_lexicon_of_another_file_is_not_replaced(fixtures, tmp_path):
    lexicon = write(read(fixtures / "snips.json"), tmp_path / "bot.jsonl")[1]
    before = lexicon.read_bytes()
    with pytest.raises(UsageError, match="another lexicon"):
        write(read(fixtures / "rasa.yml"), tmp_path / "bot.csv")
    assert lexicon.read_bytes() == before
    write(read(fixtures / "rasa.yml"), tmp_path / "bot.jsonl")
    assert lexicon.read_bytes() != before


def test_an_unknown_ending(tmp_path):
    with pytest.raises(UsageError, match=r"\.jsonl"):
        write(Dataset([Example("a", "b")]), tmp_path / "a.docx")


def test_replacing_is_all_or_nothing(put, tmp_path):
    path = put("out.txt.gz", "old")
    path.chmod(0o600)

    def interrupted():
        with replacing(path) as stream:
            stream.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with replacing(path) as stream:
        stream.write("new")
    assert gzip.decompress(path.read_bytes()) == b"new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_no_input_is_written_over(put, tmp_path):
    path = put("data/a.csv", "kept")
    (tmp_path / "link.csv").symlink_to(path)
    for output in (path, tmp_path / "link.csv"):
        for source in (path, path.parent):
            with pytest.raises(UsageError, match="input"), replacing(output, inputs=[source]):
                pass
    with replacing(tmp_path / "data/new.csv", inputs=[path.parent]) as stream:
        stream.write("new")
    assert path.read_text() == "kept"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with replacing(pipe) as stream:
        stream.write("through")
    assert (os.read(reader, 100), pipe.is_fifo()) == (b"through", True)
    os.close(reader)


def test_a_failed_write_is_a_message_and_keeps_the_old_file(put, monkeypatch):
    path = put("out.csv", "old")
    with pytest.raises(MeantError, match="Cannot write"), replacing(path / "below.csv"):
        pass

    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MeantError, match="No space left"), replacing(path) as stream:
        stream.write("new")
    assert path.read_text() == "old"
