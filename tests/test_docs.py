import re
from pathlib import Path

import pytest

import meant

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def method_rows():
    return [
        "| `{name}` | {summary} | {} | {} |".format(
            ", ".join(each["abilities"]), each["extra"] or "core", **each
        )
        for each in meant.list_methods()
    ]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_docs_list_the_table_of_methods():
    assert "\n".join(method_rows()) in (ROOT / "docs/guides/methods.md").read_text("utf-8")


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / name for name in re.findall(r"\]\(([^)#]+)", index.read_text("utf-8"))}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {index}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples/README.md"], ids=page_name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
