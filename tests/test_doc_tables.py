import pytest

from benchmarks import common
from benchmarks.tables import ROOT, pages, rendered


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_pages_tables_show_the_recorded_results(page):
    assert page.read_text(encoding="utf-8") == rendered(page), "Run python -m benchmarks.tables"


def test_a_new_result_changes_its_table_and_nothing_else(tmp_path, monkeypatch):
    page = ROOT / "docs/papers.md"
    before = rendered(page).splitlines()
    for path in common.RESULTS.glob("*.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    common.record("papers", "banking77:train-10 setfit seed=0 all-MiniLM-L6-v2", {"accuracy": 0.1234})
    (changed,) = (new for old, new in zip(before, rendered(page).splitlines(), strict=True) if old != new)
    assert "| 12.3 |" in changed
