"""Rows that are added to the examples."""
