"""Draws the docs' plots from the recorded results."""

from itertools import cycle
from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks import snoic_plot
from benchmarks.common import recorded
from benchmarks.contenders import CONTENDERS, Meant

IMAGES = Path(__file__).parents[1] / "docs" / "images"
OURS, THEIRS = "#0b6e99", "#8a8a8a"


def early() -> None:
    runs = recorded("early")
    figure, panels = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
    for name, panel in zip(("agnews", "mr"), panels, strict=True):
        for kind, label, colour in (("lead", "--early", OURS), ("prefix", "a fixed prefix", THEIRS)):
            chosen = (run for key, run in runs.items() if key.startswith(f"{name} {kind}"))
            points = sorted((100 * run["words read"], 100 * run["accuracy"]) for run in chosen)
            panel.plot(*zip(*points, strict=True), marker="o", color=colour, label=label)
        panel.set(title=name, xlabel="words read, %", ylabel="accuracy, %")
        panel.legend(frameon=False)
    figure.savefig(IMAGES / "early.png", dpi=110)


def speed() -> None:
    """A contender that did not learn the whole set has no height: it is in a strip of its own."""
    results = recorded("speed-0.1.0")
    runs = {name: results[key] for name in CONTENDERS if (key := f"banking77 {name}") in results}
    unscored = [name for name in runs if "accuracy" not in runs[name]]
    heights = [6, len(unscored) + 0.2] if unscored else [1]
    figure, panels = plt.subplots(
        len(heights),
        figsize=(7.5, 3.8),
        height_ratios=heights,
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    scored, strip = panels[0, 0], panels[-1, 0]
    handles = []
    for name, marker in zip(
        sorted(runs, key=lambda name: -runs[name]["texts a second"]), cycle("osD^vPXp<>")
    ):
        rate, ours = runs[name]["texts a second"], isinstance(CONTENDERS[name], Meant)
        style = {"marker": marker, "color": OURS if ours else THEIRS, "edgecolor": "white", "s": 70}
        label = f"{'meant ' * ours}{name}: {rate:,}"
        if name in unscored:
            handles.append(strip.scatter(rate, unscored.index(name), label=label, **style))
        else:
            accuracy = 100 * runs[name]["accuracy"]
            handles.append(scored.scatter(rate, accuracy, label=f"{label}, {accuracy:.1f}%", **style))
    scored.set(xscale="log", ylabel="banking77 accuracy, %")
    scored.margins(0.1)
    if unscored:
        strip.set(ylim=(-0.7, len(unscored) - 0.3), yticks=range(len(unscored)), yticklabels=unscored)
        note = "speed only: not trained on the whole set"
        strip.text(1, 0.5, note, transform=strip.transAxes, ha="right", va="center", color=THEIRS)
    strip.set_xlabel("texts a second on two cores")
    strip.xaxis.set_major_formatter("{x:,.0f}")
    figure.legend(handles=handles, loc="outside right upper", frameon=False)
    figure.savefig(IMAGES / "speed.png", dpi=110)


if __name__ == "__main__":
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    early()
    speed()
    snoic_plot.draw()
