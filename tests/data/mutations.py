"""Small sources in every format, and ways to spoil them that get past the first check of a reader."""

import gzip
import io
import json
import re
import zipfile
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

import pyarrow
import yaml
from openpyxl import Workbook
from pyarrow.parquet import write_table

from tests.data.exports import FOLDERS

VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, float("nan"), "", " ", "x", "\ud800", "\0", "😀", "../x", "[a](b)"),
    *("{", "a" * 300, "out-of-scope", [], [[]], [""], [None], [1, "a"], [{}], {}, {"": {}}, {"text": []}),
]
TOKENS = [
    *"\"'[]{}(),;|:#-*&!%@\\/<>=+.\t\r\n\0 \x1b\x85\xa0\u2028\ufeff😀²٣",
    *("\n\n", "---\n", "- ", "? ", "<<: ", "&a ", "*a", "|\n", ">\n", "!!set ", "<!--", "-->", "\\ud800"),
    *("__label__", "B-", "I-x", "O", "## lookup:a\n", "## regex:a\n", "# text: a\n", "-DOCSTART-", "null"),
    *(
        "text",
        "label",
        "labels",
        "intent",
        "slots",
        "confidence",
        "predicted_intent",
        "description",
        "9" * 30,
    ),
    *('{"entity": 1}', "['a', '\\N']", "[a:b]", "1e999", "NaN"),
]
_PIECE = re.compile(r"\w+|.", re.DOTALL)


@cache
def sources():
    """Each is a mapping of path to content."""
    found = {
        path.name: {path.name: path.read_bytes()} for path in Path(__file__).with_name("fixtures").iterdir()
    }
    phrases = [
        {"data": [{"text": "to "}, {"text": "Oslo", "meta": "@city", "alias": "to"}], "isTemplate": False}
    ]
    folders = {
        "dialogflow": {
            "agent.json": {"language": "en", "supportedLanguages": ["de"]},
            "intents/go.json": {"name": "go", "contexts": [], "fallbackIntent": False},
            "intents/go_usersays_en.json": phrases,
            "entities/city.json": {"name": "city", "isRegexp": False},
            "entities/city_entries_en.json": [{"value": "Oslo", "synonyms": ["Christiania"]}],
        },
        **FOLDERS,
        "seq": {
            "train/seq.in": "to Oslo\nhi\n",
            "train/seq.out": "O B-to\nO\n",
            "train/label": "go\ngreet\n",
        },
        "texts": {"train/go/1.txt": "to Oslo", "train/greet/1.txt": "hi", "test/go/1.txt": "to Rome"},
        "lookup": {
            "nlu.md": "## intent:go\n- to [Oslo](city)\n## lookup:city\ncities.txt\n",
            "cities.txt": "Rome",
        },
        "labels.yml": {"labels.yml": "labels:\n- go: to travel\n- greet\n"},
        "labels.csv": {"labels.csv": 'label,description\ngo,"to travel, far"\ngreet,\n'},
        "answers": {
            "a.tsv": "text\tlabel\tintent\tconfidence\tslots\nto Oslo\tgo\tgo\t0.9\t[]\nhi\t\tgo\t0.1\t\n"
        },
        "groups": {"a.csv": 'intent,examples\ngo,"to Oslo\nto Rome"\n,to Bern\ngreet,"hi\nhello"\n,hey\n'},
        "bare": {"a.csv": "1;to Oslo;go\n2;to Rome;go\n3;hi there;greet\n"},
        "lines": {"a.txt": "to Oslo\n\nhi, there\n"},
    }
    for name, files in folders.items():
        found[name] = {
            path: (each if isinstance(each, str) else json.dumps(each)).encode()
            for path, each in files.items()
        }
    found["lexicon.yml"] |= found["table.csv"]
    book, packed = Workbook(), io.BytesIO()
    for row in [("text", "intent", "seen"), ("to Oslo", "go", datetime(2020, 1, 2)), ("hi", 7, True)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(packed)
    found["xlsx"] = {"a.xlsx": packed.getvalue()}
    found["parquet"] = {"a.parquet": _parquet({"text": ["to Oslo", "hi"], "label": [0, 1]}, _FEATURES)}
    return dict(sorted(found.items()))


def spoiled(files, random):
    """The same paths with one file changed a few times, or now and then the whole packed and then changed."""
    files, path = dict(files), random.choice(sorted(files))
    for _ in range(random.randint(1, 3)):
        files[path] = _spoiled_file(path, files[path], random)
    match random.randint(0, 19):
        case 17:
            return {"a.zip": _spoiled_bytes(_zipped(files, random.choice([0, 0, 8, 8, 14])), random)}
        case 18:
            files[path] = _spoiled_bytes(gzip.compress(files[path], mtime=0), random)
        case 19:
            files[Path(path).stem + random.choice([".txt", ".json", ".yml", ".csv", ".md", ""])] = files.pop(
                path
            )
    return files


def repeated(content, random, size):
    """A short stretch of the file over and over, which shows work that grows faster than the input."""
    start = random.randint(0, len(content))
    stretch = content[start : start + random.randint(0, 40)] if random.random() < 0.7 else b""
    stretch += "".join(random.choices(TOKENS, k=random.randint(not stretch, 2))).encode()
    return content[:start] + stretch * (size // len(stretch)) + content[start:] * random.randint(0, 1)


def spoiled_tree(value, random, values=VALUES):
    """One node of a JSON value replaced, dropped, doubled or wrapped."""
    if isinstance(value, dict | list) and value and random.random() < 0.9:
        copy = value.copy()
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        match random.randint(0, 19):
            case 18:
                del copy[key]
            case 19 if isinstance(copy, list):
                copy.append(copy[key])
            case _:
                copy[key] = spoiled_tree(value[key], random, values)
        return copy
    return [value] if random.random() < 0.1 else random.choice(values)


def _spoiled_file(path, content, random):
    if random.random() < 0.1:
        return _spoiled_bytes(content, random)
    try:
        if path.endswith(".xlsx"):
            with zipfile.ZipFile(io.BytesIO(content)) as book:
                parts = {name: book.read(name) for name in book.namelist()}
            name = random.choice(["xl/worksheets/sheet1.xml"] * 5 + sorted(parts))
            return _zipped(parts | {name: _spoiled_xml(parts[name].decode(), random).encode()})
        if path.endswith(".parquet"):
            names = random.sample(["text", "label", "slots", "labels", "split", "confidence"], 3)
            columns = {"text": ["a", "b"], "label": [0, 1]} | {
                name: random.choice(_COLUMNS) for name in names[:2]
            }
            return _parquet(columns, spoiled_tree(_FEATURES, random))
        if random.random() < 0.6:
            if path.endswith(".json"):
                return json.dumps(spoiled_tree(json.loads(content), random)).encode()
            if path.endswith(".jsonl"):
                rows = [json.loads(line) for line in content.splitlines()]
                return "\n".join(json.dumps(spoiled_tree(row, random)) for row in rows).encode()
            if path.endswith((".yml", ".yaml")):
                documents = spoiled_tree(list(yaml.safe_load_all(content)), random)
                return yaml.safe_dump_all(documents if isinstance(documents, list) else [documents]).encode()
        return _spoiled_text(content.decode(), random).encode()
    except Exception:  # an earlier change has left nothing to parse
        return _spoiled_bytes(content, random)


def _spoiled_text(text, random):
    pieces = _PIECE.findall(text) if random.random() < 0.8 else text.splitlines(keepends=True)
    at = random.randint(0, len(pieces))
    pieces[at : at + random.choice([0, 0, 1, 1, 2, 9, 999])] = random.choice(
        [[], [random.choice(TOKENS + pieces)]]
    )
    return "".join(pieces)


def _spoiled_xml(text, random):
    start, end = random.choice([match.span() for match in re.finditer(r'(?<==")[^"]*|(?<=>)[^<]+', text)])
    values = [
        "",
        "0",
        "-1",
        "1e999",
        "nan",
        "s",
        "b",
        "d",
        "e",
        "n",
        "XFD1",
        "A1048576",
        "99999999999",
        "hidden",
    ]
    return text[:start] + random.choice(values) + text[end:]


def _spoiled_bytes(content, random):
    at, new = (
        random.randint(0, len(content)),
        random.choice([b"\0", b"\xff", b"\x7f\xff", b"\x01", b"\x80", b""]),
    )
    return content[:at] + new + content[at + random.choice([len(new)] * 4 + [0, 9, len(content)]) :]


def _zipped(files, method=zipfile.ZIP_STORED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content, method)
    return packed.getvalue()


_FEATURES = {"info": {"features": {"label": {"names": ["go", "greet"]}}}}
_COLUMNS = [
    *([None, None], [1.5, float("nan")], [True, None], [b"a", b"\xff"], [Decimal("1.5"), None], [-1, 9]),
    *([[0, 1], []], [[["a"]], None], [{"name": "a"}, None], [[{"start": 0, "end": 1, "name": b"a"}], []]),
    pyarrow.array([2**62, 0], pyarrow.timestamp("ms")),
    pyarrow.array([1, 0], pyarrow.timestamp("ns", "Nowhere/Town")),
    pyarrow.array([[("a", "b")], []], pyarrow.map_(pyarrow.string(), pyarrow.string())),
]


def _parquet(columns, features):
    packed = io.BytesIO()
    write_table(pyarrow.table(columns, metadata={"huggingface": json.dumps(features)}), packed)
    return packed.getvalue()
