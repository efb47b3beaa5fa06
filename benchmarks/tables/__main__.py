"""Brings the docs' tables up to date with the recorded results."""

from benchmarks.tables import ROOT, pages, rendered

for page in pages():
    if (text := rendered(page)) != page.read_text(encoding="utf-8"):
        page.write_text(text, encoding="utf-8")
        print(f"Updated {page.relative_to(ROOT)}")
