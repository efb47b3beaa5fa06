"""Turns a Dataset into runtime parts, without torch."""
