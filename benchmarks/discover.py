"""`meant discover` beside k-means and BERTopic's recipe, on the same vectors.

The recipe needs the umap-learn package, and is left out without it.
"""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import meant
from benchmarks.common import examples, in_scope, parser, record
from meant.core.arrays import Floats, Ints
from meant.core.dataset import Dataset
from meant.core.text import canonical
from meant.fitting.encoders import ENGLISH, load_encoder
from meant.traffic.discovery import Discovery

SEEDS = (0, 1, 2)
PURITY = 0.6


def labels_of(discovery: Discovery) -> Ints:
    labels = np.full(discovery.rows, -1)
    for number, group in enumerate(discovery.groups):
        labels[group.rows] = number
    return labels


def scores(gold: Sequence[object], labels: Ints) -> dict[str, float]:
    """A text that is left out as noise counts as a mistake in the accuracy, and as a group of its own."""
    kept = labels >= 0
    table = contingency_matrix(np.array(gold)[kept], labels[kept])
    alone = np.where(kept, labels, -1 - np.arange(len(labels)))
    return {
        "accuracy": table[linear_sum_assignment(table, maximize=True)].sum() / len(labels),
        "nmi": normalized_mutual_info_score(gold, alone),
        "ari": adjusted_rand_score(gold, alone),
        "groups": table.shape[1],
        "left out": 1 - kept.mean(),
    }


def umap_of(vectors: Floats, seed: int) -> Floats:
    """BERTopic's default settings."""
    from umap import UMAP

    recipe = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed, n_jobs=1)
    return recipe.fit_transform(vectors)


def record_mean(run: str, runs: Sequence[dict[str, float]]) -> None:
    record("discover", run, {name: float(np.mean([each[name] for each in runs])) for name in runs[0]})


def all_intents_new(data: Path, name: str) -> None:
    test = in_scope(examples(data, name, "test"))
    texts, gold = [row.text for row in test], [row.intent for row in test]
    vectors, count = load_encoder(ENGLISH).vectors(list(map(canonical, texts))), len(set(gold))
    runs: dict[str, list[dict[str, float]]] = {}
    for seed in SEEDS:
        kmeans = KMeans(count, n_init=3, random_state=seed)
        found = {
            "number given, meant": labels_of(meant.discover(texts, groups=count, seed=seed)),
            "number given, k-means": kmeans.fit_predict(vectors),
            "no number, meant": labels_of(meant.discover(texts, seed=seed)),
        }
        if find_spec("umap"):
            flat = umap_of(vectors, seed)
            found["number given, UMAP and k-means"] = kmeans.fit_predict(flat)
            found["no number, UMAP and HDBSCAN"] = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(flat)
        for method, labels in found.items():
            runs.setdefault(method, []).append(scores(gold, labels))
    for method, figures in runs.items():
        record_mean(f"{name} {method}", figures)


def a_quarter_unknown(data: Path, name: str, split: str) -> None:
    """How many unknown intents lead a pure enough group, among twice as many groups as there are of them."""
    train, test = in_scope(examples(data, name, split)), in_scope(examples(data, name, "test"))
    intents, runs = Dataset(train).intents, []
    for seed in SEEDS:
        unknown = set(np.random.default_rng(seed).permutation(intents)[: len(intents) // 4].tolist())
        model = meant.train([row for row in train if row.intent not in unknown], seed=seed)
        groups = meant.discover([row.text for row in test], model=model, seed=seed).groups
        leaders = [
            (*Counter(test[row].intent for row in group.rows).most_common(1)[0], group.size)
            for group in groups[: 2 * len(unknown)]
        ]
        found = unknown.intersection(intent for intent, rows, size in leaders if rows >= PURITY * size)
        runs.append({"found": len(found) / len(unknown), "unknown": len(unknown), "groups": len(groups)})
    record_mean(f"{name} {split}, a quarter unknown", runs)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--train", default="train-10", help="the split that the model learns from")
    options = arguments.parse_args()
    for set_name in ("banking77", "clinc150"):
        all_intents_new(options.data, set_name)
        a_quarter_unknown(options.data, set_name, options.train)
