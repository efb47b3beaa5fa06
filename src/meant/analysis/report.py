"""The workbench's page, as one HTML file that loads nothing from anywhere."""

import base64
import hashlib
import json
from functools import cache
from importlib.resources import files
from typing import Any

_SCRIPTS = (
    "vendor/chart.umd.min.js",
    "common.js",
    "charts.js",
    "confusions.js",
    "results.js",
    "live.js",
    "compare.js",
    "reference.js",
    "main.js",
)


def render_page(content: dict[str, Any]) -> str:
    """`content["kind"]` is what main.js shows: a report, the live workbench, or the HTTP reference."""
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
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
