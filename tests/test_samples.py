"""Runs every `sh` and `python` block of the README and the docs, page by page, in a folder with examples/.

A page's blocks run in order, and share their files and variables. What cannot run in a test is only parsed:
whatever `NOT_RUN` matches, whatever needs the output of such a line, and programs other than `PROGRAMS`.
Servers listen on a free port of loopback, and a fake one stands in for every LLM endpoint.
"""

import argparse
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack, chdir
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.main import get_command

import meant
from meant.analysis.entries import parse_entries
from meant.cli import build_app
from meant.cli.options import parse_settings
from meant.methods.training import Recipe
from tests.llm.fake import FakeServer
from tests.server.conftest import Server
from tests.test_docs import PAGES, ROOT, page_name

NEURAL = [each["name"] for each in meant.list_methods() if each["extra"] == "neural"]
NOT_RUN = re.compile(
    r"\bDATA\b"  # the benchmark folder
    r"|\bray\b|https?://"  # a cluster, or a server that the test did not start
    r"|\bencoder\b"  # another download
    rf"|\bmethods?\b.*\b(?:{'|'.join(NEURAL)})\b"  # training with torch
)
PROGRAMS = {"meant", "curl", "cat", "cut", "echo", "export", "head", "mkdir", "printf", "tail"}

ENDPOINT = re.compile(r"https?://[^\s\"']+/v1")
OWN_SERVER = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):8000(?=/)")
SHELL_START = f"""
meant() {{ {shlex.quote(sys.executable)} -m meant "$@"; }}
curl() {{ command curl --fail --no-progress-meter --noproxy '*' "$@"; }}
"""


class Parsed(Exception):
    pass


class Reader:
    """Follows one page, as its reader would."""

    def __init__(self, stack, endpoint, trained):
        self.stack, self.endpoint, self.trained = stack, endpoint, trained
        self.variables, self.never_made, self.server = {}, set(), None

    def cannot_run(self, code):
        missing = {name for name in self.never_made if not Path(name).exists()}
        code = OWN_SERVER.sub("", code.replace(self.endpoint, ""))
        return NOT_RUN.search(code) or missing.intersection(re.findall(r"[\w.-]+", code))

    def python(self, block):
        code = compile(ENDPOINT.sub(self.endpoint, block), "<sample>", "exec")
        if not self.cannot_run(re.sub(r"#.*", "", block)):
            exec(code, self.variables)

    def sh(self, block):
        for line in ENDPOINT.sub(self.endpoint, block).replace("\\\n", " ").splitlines():
            if words := shlex.split(line, comments=True):
                try:
                    self.line(line, words)
                except (Exception, SystemExit) as error:
                    raise AssertionError(f"This sample failed: {line}") from error

    def line(self, line, words):
        variables = {}
        while re.match(r"[A-Z_]+=", words[0]):
            variables.update([words.pop(0).split("=", 1)])
        programs = {words[0], *(words[at + 1] for at, word in enumerate(words) if word in ("|", "&&"))}
        if not programs <= PROGRAMS or self.cannot_run(" ".join(words)):
            self.never_made.update(
                words[at + 1] for at, word in enumerate(words) if word in ("-o", "--output")
            )
            parse(line, words)
        elif words[0] == "export":
            os.environ.update(word.split("=", 1) for word in words[1:])
        elif words[:2] == ["meant", "serve"]:
            arguments = [*words[2:], "--host", "127.0.0.1"]
            self.server = Server(arguments, Path("server.log"), os.environ | variables)
            self.stack.callback(self.server.stop)
        elif words[0] == "meant" and not variables and not {"|", "&&", "<", ">"}.intersection(words):
            self.meant(words[1:])
        else:
            self.shell(line, "curl" in programs)

    def meant(self, arguments):
        """Many pages train on the same files, which is done once for each content of those."""
        command, *inputs = arguments[:-2] or [None]
        if command != "train" or arguments[-2] != "-o" or not all(Path(each).is_file() for each in inputs):
            run_meant(arguments)
            return
        trained = self.trained / sha256(b"\0".join(Path(each).read_bytes() for each in inputs)).hexdigest()
        if not trained.exists():
            run_meant([*arguments[:-1], str(trained)])
        shutil.rmtree(arguments[-1], ignore_errors=True)
        shutil.copytree(trained, arguments[-1])

    def shell(self, line, has_curl):
        if has_curl:
            line, addresses = OWN_SERVER.subn(self.server.url, line)
            assert addresses == 1, "curl may call only the page's own server, on port 8000"
        subprocess.run(["bash", "-o", "pipefail", "-c", SHELL_START + line], check=True, timeout=300)


def run_meant(arguments):
    assert not get_command(build_app(arguments)).main(arguments, standalone_mode=False)


def parse(line, words):
    subprocess.run(["bash", "-n", "-c", line], check=True)
    if words[0] == "meant":
        parse_meant(words[1], words[2:])
    elif words[0] == "make":
        subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    elif words[:2] == ["python", "-m"] and words[2].startswith("benchmarks."):
        parse_benchmark(words[2], words[3:])
    elif "pip" in words:
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert {name for names in re.findall(r"\[([\w,]+)\]", line) for name in names.split(",")} <= {*extras}


def parse_meant(name, arguments):
    given = get_command(build_app([name])).commands[name].make_context(name, arguments).params
    if name == "train":
        Recipe.checked(given["method"], parse_settings(given["settings"]), given["encoder"])
    elif name == "compare":
        parse_entries(given["methods"], given["encoder"], given["reject"], given["seed"])


def parse_benchmark(module, arguments):
    if "parse_args" not in Path(find_spec(module).origin).read_text("utf-8"):
        assert not arguments
        return
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise Parsed(parse_args(parser, arguments))

    with patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop), pytest.raises(Parsed):
        runpy.run_module(module, run_name="__main__")


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return tmp_path_factory.mktemp("trained")


@pytest.fixture
def reader(tmp_path, trained):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with ExitStack() as stack:
        for kept in (chdir(tmp_path), patch.dict(os.environ), patch.object(sys, "path", sys.path.copy())):
            stack.enter_context(kept)
        endpoint = os.environ["MEANT_ENDPOINT"] = stack.enter_context(FakeServer()).url
        yield Reader(stack, endpoint, trained)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=page_name)
def test_the_samples_work(page, reader):
    for language, block in blocks(page):
        getattr(reader, language)(block)


@pytest.mark.parametrize(
    "line",
    [
        "meant predict nowhere hello",
        "head nowhere.txt | cat",
        "meant train examples/bank.yml -o bank --method best --colour red",
        "meant train examples/bank.yml -o bank --method best --set colour=red",
        "python -m benchmarks.accuracy DATA --colour red",
        'pip install ".[colour]"',
        "make colour",
    ],
)
def test_a_wrong_sample_fails(line, reader):
    with pytest.raises(AssertionError, match="This sample failed"):
        reader.sh(line)
