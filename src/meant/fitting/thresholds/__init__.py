"""Calibration and rejection thresholds, from held-out scores."""
