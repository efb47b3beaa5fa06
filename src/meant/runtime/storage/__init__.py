"""Saving and loading a model folder."""
