"""Finding slots: a CRF tagger, the user's lookups and patterns, and values of the built-in kinds."""

from meant.runtime.slots.explanation import MatchNote, explain_matches

__all__ = ["MatchNote", "explain_matches"]
