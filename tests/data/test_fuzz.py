import json
import tempfile
import tracemalloc
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.errors import MeantError
from meant.data import read, write
from meant.data.labels import read_labels
from meant.data.texts import open_texts
from tests.data.mutations import repeated, sources, spoiled


def as_examples(path, output):
    dataset = read(path)
    assert dataset.examples
    for example in dataset.examples:
        assert isinstance(example.text, str)
        assert all(isinstance(intent, str) and intent for intent in example.intents)
        assert all(span.lies_in(example.text) and isinstance(span.name, str) for span in example.slots)
    write(dataset, output)


def as_texts(path, _output):
    with open_texts(path) as texts:
        assert all(isinstance(column, str) for column in texts.columns)
        assert all(isinstance(row.text, str) for row in texts)


def as_labels(path, _output):
    assert all(json.dumps(label) and label.strip() for label in read_labels(path))


def use_every_way(files, output="out.jsonl"):
    """Any error but a MeantError gets through."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "data")
        for name, content in files.items():
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for use in (as_examples, as_texts, as_labels) if len(files) == 1 else (as_examples,):
            with suppress(MeantError):
                use(path if len(files) == 1 else folder, Path(scratch, output))


@pytest.mark.parametrize("name", sources())
@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(0, 2**32), st.sampled_from(["out.jsonl", "out.csv", "out.yml"]))
def test_a_spoiled_source_gives_a_result_or_a_message(name, seed, output):
    use_every_way(spoiled(sources()[name], Random(seed)), output)


@pytest.mark.parametrize("name", [name for name in sources() if name not in ("xlsx", "parquet")])
def test_a_stretch_that_is_repeated_takes_memory_in_proportion(name):
    files, random = sources()[name], Random(name)
    path = random.choice(sorted(files))
    use_every_way(files)  # imports are not the input's doing
    tracemalloc.start()
    use_every_way(files | {path: repeated(files[path], random, 5000)})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
