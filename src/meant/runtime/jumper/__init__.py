"""Jumper at work: it reads a piece at a time, and answers each question once."""
