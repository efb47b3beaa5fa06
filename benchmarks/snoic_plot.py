"""Draws SNOiC's sweeps for docs/how-it-works/papers.md from the recorded results."""

from dataclasses import asdict

import matplotlib.pyplot as plt

from benchmarks.papers import EXPERIMENTS, SNOIC_HEADLINE, Run
from benchmarks.tables import ROOT
from benchmarks.tables.papers import ours, published
from meant.neural.settings import SnoicSettings

SWEPT = {
    "relocation": "relocation",
    "additive_noise": "additive noise",
    "multiplicative_noise": "multiplicative noise",
    "labelled": "share of training rows",
}
FIGURES = {"accuracy": ("accuracy", "#0b6e99"), "f1_open": ("F1-open", "#c9611a")}


def sweep(swept: str) -> dict[float, Run]:
    """The runs that differ from the defaults in this alone, in order of its value."""
    runs = {(asdict(SnoicSettings()) | {"labelled": 1.0})[swept]: SNOIC_HEADLINE}
    for run in EXPERIMENTS["snoic-parts"]:
        if swept in (changed := run.settings or {"labelled": run.labelled}):
            runs[changed[swept]] = run
    return dict(sorted(runs.items()))


def draw() -> None:
    figure, panels = plt.subplots(1, len(SWEPT), figsize=(10, 2.8), layout="constrained")
    for (swept, title), panel in zip(SWEPT.items(), panels, strict=True):
        runs = sweep(swept)
        for name, (label, colour) in FIGURES.items():
            for source, style, whose in ((ours, "o-", ""), (published, "x", ", paper")):
                points = {at: 100 * found[name] for at, run in runs.items() if (found := source(run))}
                panel.plot(list(points), list(points.values()), style, color=colour, label=label + whose)
        panel.set(xlabel=title, xticks=list(runs), ylim=(30, 95) if swept == "relocation" else (80, 92))
    panels[0].set(ylabel="clinc150 at 75% known, %")
    panels[0].legend(frameon=False)
    figure.savefig(ROOT / "docs/images/snoic.png", dpi=110)
