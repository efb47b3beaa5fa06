"""Learning slots without torch."""
