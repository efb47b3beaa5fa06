"""Jumper at work, in NumPy: it reads a piece at a time, and answers each question once."""
