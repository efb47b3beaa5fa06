import pytest

from benchmarks import common
from benchmarks.tables import ROOT, pages, rendered


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_pages_tables_show_the_recorded_results(page):
    assert page.read_text(encoding="utf-8") == rendered(page), "Run python -m benchmarks.tables"


def test_a_new_result_changes_its_table_and_nothing_else(tmp_path, monkeypatch):
    page = ROOT / "docs/how-it-works/papers.md"
    before = rendered(page).splitlines()
    for path in common.RESULTS.glob("*.json"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    common.record("papers", "banking77:train-10 setfit seed=0 all-MiniLM-L6-v2", {"accuracy": 0.1234})
    (changed,) = (new for old, new in zip(before, rendered(page).splitlines(), strict=True) if old != new)
    assert "| 12.3 |" in changed


@pytest.mark.parametrize("missing", ["speed", "small-bots", "serving", "robustness", "learning", "ablation"])
def test_the_pages_render_before_a_benchmark_has_run(missing, tmp_path, monkeypatch):
    for path in common.RESULTS.glob("*.json"):
        if path.stem != missing:
            (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.setattr(common, "RESULTS", tmp_path)
    for page in (ROOT / "README.md", ROOT / "docs/how-it-works/benchmarks.md"):
        assert rendered(page).count("<!-- end -->") == page.read_text("utf-8").count("<!-- end -->")
