"""Learning slots without torch."""

from meant.fitting.slots.fit import fit_tagger

__all__ = ["fit_tagger"]
