"""The workbench's page, as one HTML file that loads nothing from anywhere."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

_RESULTS = ("vendor/chart.umd.min", "charts", "map", "mistakes", "reject", "results")
_SCRIPTS = {
    "report": (*_RESULTS, "compare", "report"),
    "live": (*_RESULTS, "client", "answer", "labels", "inbox", "groups", "retrain", "live"),
    "reference": ("reference",),
}


def render_report(
    models: Sequence[dict[str, Any]], data: Sequence[str], comparison: dict[str, Any] | None = None
) -> str:
    """`models` are descriptions with their `views`, and `data` the files that they were tested on."""
    source = {"data": file_names(data), "date": date.today().isoformat()}
    return render_page({"kind": "report", "models": models, "comparison": comparison, **source})


def file_names(paths: Iterable[str | Path]) -> list[str]:
    """What a page calls the files. Their folders are nobody else's business."""
    return [Path(path).name or Path(path).resolve().name for path in paths]


def render_page(content: dict[str, Any]) -> str:
    """`content["kind"]` is what main.js shows: a report, the live workbench, or the HTTP reference."""
    names = ("common", "state", *_SCRIPTS[content["kind"]], "main")
    style, script = _asset("page.css"), "\n".join(_asset(f"{name}.js") for name in names)
    connects = "'self'" if content["kind"] == "live" else "'none'"
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        f"connect-src {connects}; base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, no text can close the element that it lies in.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    return _asset("page.html").format(policy=policy, style=style, content=data, script=script)


@cache
def _asset(name: str) -> str:
    source = (files("meant.analysis") / "page" / name).read_text("utf-8")
    return source.partition("//# sourceMappingURL")[0]


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
