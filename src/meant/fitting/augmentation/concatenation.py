"""Teaches a multi-label model the combinations that its data does not show."""

import numpy as np

from meant.fitting.rows import Rows

_JOINERS = (" and ", " and then ", ", ", ", and also ", ". ", " ")
_SHARE_OF_TRIPLES = 0.15


def concatenated_rows(rows: Rows, count: int, seed: int) -> Rows:
    """Up to `count` rows, each two or three in-scope texts joined, under all of their intents."""
    random = np.random.default_rng(seed)
    in_scope = np.flatnonzero(rows.targets[:, [-1]].toarray()[:, 0] == 0)
    if not len(in_scope):
        return rows.take(in_scope)
    first, second, third = random.choice(in_scope, (3, count))
    is_triple = random.random(count) < _SHARE_OF_TRIPLES
    third = np.where(is_triple, third, second)
    texts = [
        str(joiner).join(rows.texts[member] for member in dict.fromkeys(members))
        for joiner, *members in zip(random.choice(_JOINERS, count), first, second, third, strict=True)
    ]
    targets = rows.targets[first].maximum(rows.targets[second]).maximum(rows.targets[third])
    joined = Rows.augmented(texts, targets)
    return joined.take(np.array(list({text: row for row, text in enumerate(texts)}.values()), int))


def with_concatenated_tests(unseen: Rows, seed: int) -> Rows:
    """Held-out rows, and joins of them: calibration must see texts with several intents too."""
    return unseen.plus(concatenated_rows(unseen, len(unseen) // 2, seed))
