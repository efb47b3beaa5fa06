"""The docs' tables, made from the recorded results.

A page has `<!-- table: NAME -->` and `<!-- end -->` round a table. The function `NAME` renders it, in the
module here that is named after the page: `readme` for README.md, `long_texts` for long-texts.md.
"""

import re
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
_MARKED = re.compile(r"(<!-- table: (\w+) -->).*?(<!-- end -->)", re.DOTALL)


def pages() -> list[Path]:
    """Those that have a marked table."""
    every = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    return [page for page in every if _MARKED.search(page.read_text(encoding="utf-8"))]


def rendered(page: Path) -> str:
    """The page's text, with its tables up to date."""
    module = import_module(f"{__name__}.{page.stem.lower().replace('-', '_')}")
    return _MARKED.sub(
        lambda found: f"{found[1]}\n{getattr(module, found[2])()}\n{found[3]}",
        page.read_text(encoding="utf-8"),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """Markdown. The columns after the first `text_columns` are aligned right."""
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    first, *others = (f"| {' | '.join(map(str, row))} |" for row in (header, *rows))
    return "\n".join([first, rule, *others])


def percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{100 * share:.{digits}f}"


def percents(figures: dict[str, float] | None, *names: str) -> str:
    """One cell of several figures, such as `97.4 / 95.8 / –`. It is empty where none is recorded."""
    shown = [percent((figures or {}).get(name)) for name in names]
    return " / ".join(each or "–" for each in shown) if any(shown) else ""
