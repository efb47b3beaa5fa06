import json
import shlex
import sys

import pytest

from meant.core.errors import MissingExtraError, require_extra

COMMIT = "a" * 40


@pytest.fixture
def advice(tmp_path, monkeypatch):
    """What meant says to run, had it been installed from `origin`."""

    def advice(origin):
        record = tmp_path / "meant-0.dist-info"
        record.mkdir()
        (record / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setitem(sys.modules, "openai", None)
        with pytest.raises(MissingExtraError, match="needs the llm extra") as raised:
            require_extra("llm", "This")
        return shlex.split(str(raised.value).partition("Run: ")[2])

    return advice


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        ({"url": "file:///a/meant.whl", "archive_info": {}}, ["meant[llm] @ file:///a/meant.whl"]),
        ({"url": "file:///my%20clone", "dir_info": {}}, ["meant[llm] @ file:///my%20clone"]),
        ({"url": "file:///my%20clone", "dir_info": {"editable": True}}, ["-e", "/my clone[llm]"]),
        (
            {"url": "file:///a", "vcs_info": {"vcs": "git", "commit_id": COMMIT}},
            [f"meant[llm] @ git+file:///a@{COMMIT}"],
        ),
    ],
)
def test_a_missing_extra_names_this_python_and_where_meant_came_from(advice, origin, arguments):
    command = advice(origin)
    assert sys.executable in command
    assert command[-len(arguments) :] == arguments


def test_an_environment_without_pip_is_sent_to_uv(advice, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    assert advice({"url": "file:///a"})[:5] == ["uv", "pip", "install", "--python", sys.executable]
