"""Model folders that someone has made by hand."""

import json
import os
import shutil
import zlib
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from random import Random

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import helper, numpy_helper

import meant
from meant.core.errors import MeantError, ModelError
from meant.runtime.encoding.session import open_session
from meant.runtime.storage.folder import MANIFEST
from tests.data.mutations import VALUES, spoiled_tree

SAVED = Path(__file__).parent / "saved" / "format-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED / "slots", tmp_path / "model")


def edit(folder, change):
    manifest = json.loads((folder / MANIFEST).read_bytes())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


def parts(description):
    if isinstance(description, dict | list):
        if "kind" in description and "fields" in description:
            yield description
        for member in description.values() if isinstance(description, dict) else description:
            yield from parts(member)


def set_field(folder, kind, **fields):
    edit(
        folder,
        lambda manifest: next(p for p in parts(manifest) if p["kind"] == kind)["fields"].update(fields),
    )


def test_it_cannot_name_code(folder):
    edit(folder, lambda manifest: manifest["root"].update(kind="os.system"))
    with pytest.raises(ModelError, match="unknown here"):
        meant.load(folder)


@pytest.mark.parametrize("name", ["../outside", "{top}/outside", "link", "up/outside", "pipe"])
def test_it_cannot_name_a_file_outside_itself_or_a_pipe(folder, tmp_path, name):
    (tmp_path / "outside").write_bytes(b"mine")
    (folder / "link").symlink_to(tmp_path / "outside")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    edit(folder, lambda manifest: manifest["files"].update({name.format(top=tmp_path): zlib.crc32(b"mine")}))
    with pytest.raises(ModelError, match="not a file in the folder"):
        meant.load(folder)


@pytest.mark.parametrize("name", [MANIFEST, ".saved", "pipe"])
def test_neither_loading_nor_saving_follows_it_out(folder, tmp_path, name):
    mine = shutil.copytree(SAVED / "tfidf", tmp_path / "mine")
    (folder / MANIFEST).unlink()
    if name == "pipe":
        os.mkfifo(folder / MANIFEST)
    else:
        (folder / name).symlink_to(mine / MANIFEST if name == MANIFEST else mine)
    with pytest.raises(ModelError, match="not a file in the folder"):
        meant.load(folder)
    with pytest.raises(ModelError, match="Choose another"):
        meant.load(mine).save(folder)
    assert meant.load(mine).summary.method == "tfidf"


@pytest.mark.parametrize("name", [MANIFEST, "arrays.safetensors"])
def test_an_absurd_size_is_refused_unread(folder, name):
    os.truncate(folder / name, 2**34)
    with pytest.raises(ModelError, match="over the limit"):
        meant.load(folder)


def test_it_cannot_name_an_endpoint(folder):
    set_field(folder, "model", endpoint="http://127.0.0.1:1")
    with pytest.raises(ModelError, match="endpoint"):
        meant.load(folder)


@pytest.mark.parametrize("patterns", [["((a{1000}){1000}){1000}"], [f"a{{9999{n}}}" for n in range(10)] * 9])
def test_its_patterns_cannot_take_all_memory(folder, patterns):
    set_field(folder, "entity", patterns=patterns)
    with pytest.raises(ModelError, match="too large to compile"):
        meant.load(folder)


def test_its_patterns_cannot_hang_a_prediction(folder, caplog):
    set_field(folder, "entity", patterns=["(a|aa)+$"])
    assert meant.load(folder).predict("a" * 60 + "!").ranking
    assert "took too long" in caplog.text


def test_its_parts_cannot_multiply(folder):
    scorer = {"kind": "mean-unit-scorer", "name": "0", "fields": {"scorers": []}}
    for level in range(1, 40):
        twice = [scorer, {"same": scorer["name"]}]
        scorer = {"kind": "mean-unit-scorer", "name": str(level), "fields": {"scorers": twice}}
    set_field(folder, "slot-tagger", scorer=scorer)
    with pytest.raises(ModelError, match="name each other too often"):
        meant.load(folder)


@pytest.mark.parametrize("holder", ["initializer", "constant", "branch", "function", "sparse"])
@pytest.mark.parametrize("absolute", [False, True])
def test_its_graphs_cannot_read_a_file(tmp_path, monkeypatch, holder, absolute):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").write_bytes(bytes([7]) * 4096)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]

    def graph_of(tensor):
        output = [helper.make_tensor_value_info("copy", onnx.TensorProto.UINT8, [4096])]
        constant = helper.make_node("Constant", [], ["data"], value=tensor)
        copy = helper.make_node("Identity", ["data"], ["copy"])
        nodes, others, functions = [constant, copy], {}, []
        if holder == "initializer":
            nodes, others = [copy], {"initializer": [tensor]}
        elif holder == "sparse":
            sparse = helper.make_sparse_tensor(tensor, numpy_helper.from_array(np.arange(4096)), [4096])
            nodes, others = [copy], {"sparse_initializer": [sparse]}
        elif holder == "branch":
            branch = helper.make_graph(nodes, "branch", [], output)
            output = [helper.make_tensor_value_info("chosen", onnx.TensorProto.UINT8, [4096])]
            nodes = [helper.make_node("If", ["yes"], ["chosen"], then_branch=branch, else_branch=branch)]
            others = {"initializer": [numpy_helper.from_array(np.array(True), "yes")]}
        elif holder == "function":
            functions = [helper.make_function("own", "f", [], ["copy"], nodes, opsets[:1])]
            nodes = [helper.make_node("f", [], ["copy"], domain="own")]
        graph = helper.make_graph(nodes, "g", [], output, **others)
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8, functions=functions)
        return model.SerializeToString()

    tensor = numpy_helper.from_array(np.ones(4096, np.uint8), "data")
    assert open_session(graph_of(tensor)).run(None, {})[0].sum() == 4096
    onnx.external_data_helper.set_external_data(tensor, str(tmp_path / "mine") if absolute else "mine")
    tensor.ClearField("raw_data")
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        open_session(graph_of(tensor)).run(None, {})


@pytest.mark.parametrize(
    "change",
    [
        lambda tokenizer: tokenizer["model"].update(unk_token="absent"),
        lambda tokenizer: tokenizer.update(normalizer={"type": "Precompiled", "precompiled_charsmap": None}),
    ],
    ids=["fails on some texts", "panics"],
)
def test_a_faulty_tokenizer_gives_a_message(folder, change):
    (path,) = folder.glob("*tokenizer_file.json")
    change(tokenizer := json.loads(path.read_bytes()))
    path.write_text(json.dumps(tokenizer))
    edit(folder, lambda manifest: manifest["files"].update({path.name: zlib.crc32(path.read_bytes())}))
    with pytest.raises(ModelError, match=r"is damaged|If its files are as meant saved them"):
        meant.load(folder).predict("to 中")


def spoil_manifest(manifest, random):
    """Gives one field an odd value, an extreme number, or another field's value."""
    fields = random.choice([part["fields"] for part in parts(manifest) if part["fields"]])
    key = random.choice(sorted(fields))
    alike = [
        each
        for part in parts(manifest)
        for each in part["fields"].values()
        if type(each) is type(fields[key])
    ]
    values = deepcopy(random.choice([VALUES, alike, [0, -1, 2, 10**9, 10**30, float("inf"), float("nan")]]))
    fields[key] = random.choice([random.choice(values), spoiled_tree(fields[key], random, values)])


@pytest.mark.parametrize("name", ["slots", "cascade", "multi-label"])
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(0, 2**32))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_spoiled_manifest_predicts_or_gives_a_message(tmp_path_factory, name, seed):
    folder = shutil.copytree(SAVED / name, tmp_path_factory.mktemp("spoiled") / name)
    edit(folder, lambda manifest: spoil_manifest(manifest, Random(seed)))
    with suppress(MeantError):
        assert len(meant.load(folder).predict_many(["to Oslo 中", "play jazz. " * 40])) == 2
