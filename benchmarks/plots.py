"""Draws the docs' plots from the recorded results."""

from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks.common import recorded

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
    figure, panel = plt.subplots(figsize=(6, 3.2), layout="constrained")
    for key, run in recorded("speed").items():
        name, point = key.removeprefix("banking77 "), (run["texts a second"], 100 * run["accuracy"])
        colour = OURS if name.startswith(("fast,", "tfidf")) or name == "fast" else THEIRS
        panel.scatter(*point, color=colour)
        panel.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center", color=colour)
    panel.set(xscale="log", xlabel="texts a second on two cores", ylabel="banking77 accuracy, %")
    panel.margins(0.15)
    figure.savefig(IMAGES / "speed.png", dpi=110)


if __name__ == "__main__":
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    early()
    speed()
