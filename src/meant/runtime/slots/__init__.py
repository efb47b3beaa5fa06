"""Finding slots: units of text, their tags, the decoder, and lists and patterns."""
