"""The reference and the page of limits say what the code does."""

import dataclasses
import inspect
import re
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

import meant
import meant.data
import meant.values
from meant.analysis.changes import Changes
from meant.analysis.checking import DataCheck
from meant.analysis.comparison import Comparison
from meant.analysis.evaluation import Evaluation
from meant.analysis.explanation import Explanation
from meant.cli import COMMANDS, build_app
from meant.core import errors, limits
from meant.core.context import Context
from meant.runtime.long_texts.reader import Reader
from meant.sklearn import IntentClassifier
from meant.traffic.discovery import Discovery, Group

ROOT = Path(__file__).parents[1]
REFERENCE = "\n".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/reference/*.md")))
OPTIONS = {
    name: [each.opts for each in command.params if each.param_type_name == "option"]
    for name, command in get_command(build_app([])).commands.items()
}
MODEL_METHODS = ("predict", "predict_many", "embed", "reader", "save")
RESULTS = [
    meant.Prediction,
    meant.Slot,
    Evaluation,
    Changes,
    DataCheck,
    Explanation,
    Comparison,
    Discovery,
    Group,
]
CALLS = {
    **{f"meant.{name}": getattr(meant, name) for name in meant.__all__ if name.islower()},
    **{f"meant.data.{name}": getattr(meant.data, name) for name in meant.data.__all__ if name.islower()},
    **{
        f"meant.values.{name}": getattr(meant.values, name) for name in meant.values.__all__ if name.islower()
    },
    **{f"Model.{name}": getattr(meant.Model, name) for name in MODEL_METHODS},
    **{f"Reader.{name}": member for name, member in vars(Reader).items() if not name.startswith("_")},
    "meant.sklearn.IntentClassifier": IntentClassifier,
    "IntentClassifier.fit": IntentClassifier.fit,
}


def last_cell(start):
    """The names in the last cell of the one row that starts so."""
    (row,) = re.findall(rf"^\| \[?`{re.escape(start)}[ `].*", REFERENCE, re.MULTILINE)
    return set(re.findall(r"`([^`]+)`", row.split("|")[-2]))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_lists_its_flags(command):
    assert last_cell(f"meant {command}") == {spellings[0] for spellings in OPTIONS[command]}


def test_each_flag_is_explained():
    cells = re.findall(r"^\| (`--[^|]*)", REFERENCE, re.MULTILINE)
    explained = {flag for cell in cells for flag in re.findall(r"`(-[\w-]+)", cell)}
    assert explained == {flag for options in OPTIONS.values() for spellings in options for flag in spellings}


@pytest.mark.parametrize("name", CALLS)
def test_each_call_has_its_parameters(name):
    signature = inspect.signature(CALLS[name])
    bare = [
        each.replace(default=each.empty, annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    assert f"`{name}{inspect.Signature(bare)}`" in REFERENCE


@pytest.mark.parametrize("result", RESULTS)
def test_each_result_lists_its_members(result):
    assert last_cell(result.__name__) == {field.name for field in dataclasses.fields(result)}


@pytest.mark.parametrize("result", [meant.Prediction, meant.Slot, Context])
def test_each_member_of_a_prediction_and_a_context_is_explained(result):
    cells = re.findall(
        r"^\| (`[^|]*)", (ROOT / "docs/reference/prediction.md").read_text("utf-8"), re.MULTILINE
    )
    explained = {name for cell in cells for name in re.findall(r"`(\w+)`", cell)}
    assert {field.name for field in dataclasses.fields(result)} - explained == set()


def test_every_class_extra_and_variable_is_named():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    names = {
        *(name for name in meant.__all__ if not name.islower()),
        *(name for name in vars(errors) if name.endswith("Error")),
        *tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"],
        *re.findall(r"\bMEANT_[A-Z_]+", source),
    }
    assert {name for name in names if f"`{name}`" not in REFERENCE} == set()


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.startswith("MAX_")])
def test_each_limit_is_stated(name):
    value = getattr(limits, name)
    spelled = f"{value:,}"
    if name.endswith("_BYTES"):
        power = (value.bit_length() - 1) // 10
        spelled = f"{value >> 10 * power} {' KMG'[power]}B"
    assert re.search(rf" {spelled}(?!,?\d)", (ROOT / "docs/reference/limits.md").read_text("utf-8"))
