"""Fits the steps for real messages. Their word lists are small and model-written."""
