"""From a text to segments, tokens and n-grams."""
