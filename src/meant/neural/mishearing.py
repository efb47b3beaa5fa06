"""Noise like a speech recogniser's: a word gives way to another that sounds like it."""

import re
from collections.abc import Mapping

import numpy as np

from meant.core.arrays import Ints

# Soundex's classes of consonants.
_SOUNDS = str.maketrans("bfpvcgjkqsxzdtlmnr", "111122222222334556", "aeiouhwy")
_WORD = re.compile("([▁Ġ]?)([a-z]{2,})")  # ▁ and Ġ stand for the space before a word


class Mishearing:
    def __init__(self, vocabulary: Mapping[str, int], share: float, random: np.random.Generator) -> None:
        self.share, self.random = share, random
        keys = np.arange(max(vocabulary.values()) + 1).astype(str).astype(object)
        for token, number in vocabulary.items():
            if word := _WORD.fullmatch(token):
                keys[number] = f"{word[1]}{len(word[2]) // 3}:{word[2].translate(_SOUNDS)}"
        _, self._sounds, self._sizes = np.unique(keys.astype(str), return_inverse=True, return_counts=True)
        self._by_sound = np.argsort(self._sounds, kind="stable")
        self._starts = self._sizes.cumsum() - self._sizes

    def __call__(self, ids: Ints) -> Ints:
        """One token for each, so slot tags stay in place. A token that is no word stays as it is."""
        sounds = self._sounds[ids]
        alike = self._by_sound[self._starts[sounds] + self.random.integers(self._sizes[sounds])]
        return np.where(self.random.random(ids.shape) < self.share, alike, ids)
