import gzip
import json
import tracemalloc
import zipfile
from contextlib import suppress

import pyarrow
import pytest
from pyarrow.parquet import write_table

from meant.core.errors import DataError
from meant.core.patterns import problem_with
from meant.data import read

CSV = "text,intent\nhello,greet\n"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", ALIASES + "nlu: *a60\n", r"a.yml:\d+: aliases"),
        ("a.yml", "nlu: &a [*a]\n", "a.yml:1: an alias has no anchor"),
        ("a.yml", "nlu: " + "[" * 100_000, "a.yml:1: .*nest"),
        ("a.yml", "nlu:\n" + "- " * 101, "a.yml:2: nested more than 100"),
        ("a.yml", "nlu:\n- intent: \x01\n", "a.yml:2: not valid YAML"),
        ("a.yml", "patterns:\n  a: ((a{1000}){1000}){1000}\n", "repeats multiply"),
        ("a.json", "[" * 100_000, "a.json:1: nested more than 100"),
        ("a.json", '{"a":\n' + "[" * 100 + "]" * 100 + "}", "a.json:2: nested more than 100"),
        ("a.json", '[{"text": "a",\n"text": "b"}]', "the key 'text' is repeated"),
        ("a.jsonl", '{"a": 1}\n{"a": ' + "[" * 100 + "]" * 100 + "}", "a.jsonl:2: nested more than 100"),
        ("a.jsonl", '{"a": 1}\n{"a": ' + "1" * 5000 + "}", "a.jsonl:2: a number is too long"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "a.jsonl:2: not valid JSON"),
        ("a.jsonl", '// note\n{"a": 1}\n', "a.jsonl:1: not valid JSON"),
        ("a.csv", CSV + "a" * 3_000_000 + ",b\n", "a.csv:3: a cell is over the limit"),
        ("a.csv", CSV + "".join(f"a,{n}\n" for n in range(5000)), "5,001 intents"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "cannot be unpacked"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be unpacked"),
        ("a.parquet", b"PAR1\0 cut short", "damaged Parquet"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save it as XLSX, or as text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_or_oversized_file_is_refused_with_its_place(put, name, content, message):
    with pytest.raises(DataError, match=message):
        read(put(name, content))


def test_short_rows_under_a_wide_header_take_little_memory(put):
    path = put("a.csv", "text,intent" + "," * 2000 + "\n" + "hello,greet\n" * 2000)
    tracemalloc.start()
    dataset = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(dataset.examples) == 2000
    assert peak < 10_000_000


@pytest.mark.parametrize(
    "pattern",
    [
        "(?:" * 30 + "a" + ")+" * 30,
        "(a{1000}[)]){1000}",
        "a{000000000000000099999999}",
        "a{99999}" * 2,
        "(?x)a{1 000 000}",
        "(?x)a{1#\n000000}",
        "(?x)(a{1000}) {1000}",
        "(?x)(a{1000} # (\n){1000}",
        "(a{1000})(?#(){1000}",
        "(a{1000}[[:alpha:](]){1000}",
    ],
)
def test_a_pattern_that_would_unroll_without_end_is_refused(pattern):
    assert "repeats multiply" in problem_with(pattern)


@pytest.mark.parametrize(
    "pattern", [r"(\d{4}[ -]?){4}" * 9, r"(?:\w+\.)+" * 30, r"(?x) (\d{3}) - \d{4}  # phone", "a{0,99999999}"]
)
def test_a_usual_pattern_is_not(pattern):
    assert problem_with(pattern) is None


def test_what_a_source_brings_in_counts_towards_the_limit(put, tmp_path, monkeypatch):
    for module in ("files", "reading"):
        monkeypatch.setattr(f"meant.data.{module}.MAX_FILE_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}.csv.gz", gzip.compress(CSV.encode() * 300))
    put("cities.txt", "a" * 3000)
    lookups = put("nlu.md", "## intent:a\n- hi\n## lookup:city\n" + "cities.txt\n" * 4)
    entity = "type: entity\nname: e\nvalues: [" + "a" * 3000 + "]\n---\n"
    slots = put("a.yml", entity + "type: intent\nname: i\nutterances: ['[e][e][e][e]']\n")
    write_table(pyarrow.table({"text": [None] * 1000}), tmp_path / "a.parquet")
    for path in (tmp_path / "a.zip", lookups, slots, tmp_path / "a.parquet"):
        with pytest.raises(DataError, match="over the limit"):
            read(path)


def test_a_damaged_archive_or_a_nul_in_a_path_gives_a_message(put, tmp_path):
    for method, message in ((zipfile.ZIP_STORED, "cannot be read"), (zipfile.ZIP_BZIP2, "Deflate")):
        with zipfile.ZipFile(path := tmp_path / "a.zip", "w", method) as archive:
            archive.writestr("a.csv", CSV)
        with pytest.raises(DataError, match=message):
            read(put("a.zip", path.read_bytes()[:40] + path.read_bytes()[48:]))
    with pytest.raises(DataError, match="cannot be read"):
        read(put("nlu.md", "## intent:a\n- café\n## lookup:city\na\0b\n"))


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match=r"gone.csv does not exist"):
        read(tmp_path / "gone.csv")


def test_the_size_limit_counts_unpacked_bytes(put, tmp_path, monkeypatch):
    monkeypatch.setattr("meant.data.files.MAX_FILE_BYTES", 10_000)
    large = CSV * 1000
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", large)
    for path in (put("a.csv", large), put("a.gz", gzip.compress(large.encode())), tmp_path / "a.zip"):
        with pytest.raises(DataError, match="over the limit"):
            read(path)


def test_no_path_leads_out_of_the_data_folder(put, tmp_path):
    outside = put("outside.csv", "text,intent\nprivate,private\n")
    for path in ("../outside.csv", outside):
        with pytest.raises(DataError, match="leads out of the data folder"):
            read(put("old/nlu.md", f"## intent:a\n- hi\n## lookup:city\n{path}\n"))

    put("bot/a.csv", CSV)
    (tmp_path / "bot/b.csv").symlink_to(outside)
    (tmp_path / "bot/loop").symlink_to(tmp_path)
    dataset = read(tmp_path / "bot")
    assert (dataset.intents, dataset.passed_over.total()) == (["greet"], 2)

    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../a.csv", CSV)
    with pytest.raises(DataError, match="leads out of it"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize("name", ["clu.json", "luis.json", "rasa.json", "snips.json", "list.json"])
def test_any_value_of_the_wrong_type_gives_a_dataset_or_a_message(fixtures, put, name):
    def damaged(value):
        yield from (None, 5, "x", [[1]], {"a": {}})
        if isinstance(value, dict):
            yield from (value | {key: each} for key in value for each in damaged(value[key]))
        elif isinstance(value, list):
            yield from (
                [*value[:at], each, *value[at + 1 :]]
                for at in range(len(value))
                for each in damaged(value[at])
            )

    for document in damaged(json.loads((fixtures / name).read_bytes())):
        with suppress(DataError):
            assert read(put(name, json.dumps(document))).examples
