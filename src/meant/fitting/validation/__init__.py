"""Held-out scores: leave-one-out, cross-validation and trial fits."""
