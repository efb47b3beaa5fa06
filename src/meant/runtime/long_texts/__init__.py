"""Texts far longer than the examples, early decisions and live input."""
