"""A save that is killed, interrupted or out of room, at each of its steps."""

import os
import resource
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import meant
from meant.core.errors import MeantError, ModelError
from meant.data import read, write

SAVED = Path(__file__).parent / "saved" / "format-1"
STEPS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir"}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(scope="module")
def models():
    """Two that share some file names and not others."""
    return meant.load(SAVED / "embedding"), meant.load(SAVED / "tfidf")


def in_child(work):
    """Its exit status: 0, 2 for a MeantError, 1 for another, or minus the signal that ended it."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        work()
        status = 0
    except MeantError:
        status = 2
    finally:
        os._exit(status)


def stopped_at(step, number, place, work):
    """Sends itself the signal just before the given call that touches `place`."""

    def run():
        calls = count()

        def hook(event, arguments):
            if event in STEPS and str(place) in str(arguments[0]) and next(calls) == step:
                signal.raise_signal(number)

        sys.addaudithook(hook)
        work()

    return in_child(run)


def with_little_room(size, work):
    def run():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        work()

    return in_child(run)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("number", "before", "after"), [(signal.SIGKILL, 0, 1), (signal.SIGKILL, None, 1), (signal.SIGINT, 1, 0)]
)
def test_a_save_stopped_at_any_step_leaves_a_whole_model(models, tmp_path, number, before, after):
    folder, new, found = tmp_path / "model", models[after], []
    new.save(tmp_path / "clean")
    for step in count():
        shutil.rmtree(folder, ignore_errors=True)
        if before is not None:
            models[before].save(folder)
        status = stopped_at(step, number, folder, lambda: new.save(folder))
        try:
            found.append(meant.load(folder).summary.method)
        except ModelError as error:
            found.append(str(error).partition(":")[0])
        new.save(folder)
        assert contents(folder) == contents(tmp_path / "clean")
        if status == 0:
            break
    old = "No model found" if before is None else models[before].summary.method
    change = found.index(new.summary.method)
    assert (set(found[:change]), set(found[change:])) == ({old}, {new.summary.method})
    assert {path.name for path in tmp_path.iterdir()} == {"model", "clean"}


@pytest.mark.parametrize("room", [0, 3000])
def test_a_full_disk_leaves_what_was_there(models, tmp_path, room):
    models[0].save(tmp_path / "old")
    before = contents(tmp_path / "old")
    for name in ("old", "new"):
        assert with_little_room(room, lambda name=name: models[1].save(tmp_path / name)) == 2
    assert (contents(tmp_path / "old"), os.listdir(tmp_path)) == (before, ["old"])  # noqa: PTH208


def test_saves_and_loads_at_once_all_succeed(models, tmp_path):
    def use(turn):
        models[turn % 2].save(tmp_path)
        return meant.load(tmp_path).summary.method

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(use, range(12))) <= {"embedding", "tfidf"}


def test_the_folder_itself_stays_so_it_may_be_private_or_a_mount_point(models, tmp_path):
    (folder := tmp_path / "model").mkdir(mode=0o700)
    before = folder.stat()
    for model in models:
        model.save(folder)
    assert (folder.stat().st_ino, folder.stat().st_mode) == (before.st_ino, before.st_mode)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv.gz"])
def test_a_conversion_that_is_killed_or_out_of_room_leaves_whole_files(bank_file, tmp_path, name):
    path, new = tmp_path / name, read(bank_file)
    old = new.with_examples(new.examples[:3])
    write(old, path)
    before = contents(tmp_path)
    assert with_little_room(500, lambda: write(new, path)) == 2
    assert contents(tmp_path) == before
    for step in count():
        status = stopped_at(step, signal.SIGKILL, tmp_path, lambda: write(new, path))
        assert read(path).examples in ([old.examples, new.examples] if status else [new.examples])
        write(old, path)
        assert contents(tmp_path) == before
        if status == 0:
            break
