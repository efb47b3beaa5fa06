"""From features to calibrated scores."""
