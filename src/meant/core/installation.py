"""How to add an extra to this very installation."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname


def install_command(extra: str) -> str:
    """Names the place that meant was installed from: the name alone would fetch a stranger's package."""
    # A bare `pip` may belong to another environment, and one that uv or pipx made has none.
    if find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:
        installer = ["uv", "pip", "install", "--python", sys.executable]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    for installed in distributions(name="meant"):
        if record := installed.read_text("direct_url.json"):
            return join([*installer, *_requirement(json.loads(record), extra)])
    return f"{join([*installer, f'.[{extra}]'])} in a clone of meant"


def _requirement(origin: dict[str, Any], extra: str) -> list[str]:
    """`origin` is in the form of PEP 610. An editable install stays one, and a commit stays the same."""
    url = origin["url"]
    if origin.get("dir_info", {}).get("editable"):
        return ["-e", f"{url2pathname(urlsplit(url).path)}[{extra}]"]
    if checkout := origin.get("vcs_info"):
        url = f"{checkout['vcs']}+{url}@{checkout['commit_id']}"
    return [f"meant[{extra}] @ {url}"]
