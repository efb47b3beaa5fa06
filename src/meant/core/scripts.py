"""Classes of characters that `re` has no name for, as members of a character class."""

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
SYLLABIC = (
    "\u0e00-\u0fff"  # Thai, Lao, Tibetan
    "\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\uaa60-\uaadf"  # Myanmar, Khmer, Tai
    "\u3040-\u30ff\uff66-\uff9f"  # kana
)
UNSPACED = HAN + SYLLABIC
"""The scripts that are written without spaces between words."""
MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
"""Accents and vowel signs, which belong to a word and do not match `\\w`."""
