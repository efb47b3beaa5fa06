"""Exports a pretrained entailment model, so that the nli method predicts without torch."""
