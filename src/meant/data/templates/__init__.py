"""Sentence templates, such as `(turn|switch) on [the] {room} light[s]`, and their expansion to examples."""
