"""Which slots hold numbers, dates or other built-in kinds of value, and in which language."""

import re
from collections import Counter
from collections.abc import Sequence

from meant import values
from meant.core.dataset import Dataset, Span

_LANGUAGES = ("en", "es", "de", "fr")
_MAX_TEXTS = 200
_MAX_TEXT_CHARACTERS = 300
_MAX_VALUES = 60
_MIN_PARSED_SHARE = 0.7
_MIN_EXPLICIT_SHARE = 0.2  # of values that can only be of that kind, as "7 pm" is and "7" is not
_MIN_PAST_SHARE = 0.2
_MIN_ENGLISH_SHARE = 0.2
_ENGLISH = re.compile(r"\b(?:the|to|my|is|for|you|of|and|what|with|it|please|at|this)\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"0\d{2,}|\d{7,}")


def is_english(texts: Sequence[str]) -> bool:
    return sum(bool(_ENGLISH.search(text)) for text in texts) >= _MIN_ENGLISH_SHARE * len(texts)


def value_locale(data: Dataset) -> str | None:
    """The data's locale, or else the language that finds the most values in it. None is English."""
    if data.locale:
        return data.locale
    texts = _sample(sorted({example.text[:_MAX_TEXT_CHARACTERS] for example in data.examples}), _MAX_TEXTS)
    if is_english(texts):
        return None

    def covered(locale: str) -> int:
        return sum(end - start for text in texts for start, end, _ in values.spans(text, locale=locale))

    best = max(_LANGUAGES, key=covered)
    return None if best == "en" else best


def value_kinds(data: Dataset, locale: str | None) -> dict[str, str]:
    """The kind of each marked slot that has one, by name: as declared, or else as most of its values are."""
    marked: dict[str, list[tuple[Span, str]]] = {}
    for example in data.examples:
        for span in example.slots:
            marked.setdefault(span.name, []).append((span, example.text[span.start : span.end]))
    declared = data.lexicon.value_slots | data.lexicon.kinds
    kinds = {}
    for name, own in sorted(marked.items()):
        given = Counter(
            declared.get(name) or declared.get(span.entity or name) or (span.parsed or {}).get("kind")
            for span, _ in own
        )
        kind = next((kind for kind, _ in given.most_common() if kind in values.KINDS), None)
        if kind := kind or _usual_kind(sorted({text[:_MAX_TEXT_CHARACTERS] for _, text in own}), locale):
            kinds[name] = kind
    return kinds


def past_intents(data: Dataset, locale: str | None) -> list[str]:
    """The intents whose examples mostly speak of the past, where their verbs show a tense."""
    texts: dict[str, set[str]] = {}
    for example in data.examples:
        for intent in example.intents:
            texts.setdefault(intent, set()).add(example.text[:_MAX_TEXT_CHARACTERS])

    def is_past(own: Sequence[str]) -> bool:
        tenses = Counter(values.tense(text, locale=locale) for text in own)
        return tenses["past"] > max(2 * tenses["future"], _MIN_PAST_SHARE * len(own))

    return sorted(intent for intent, own in texts.items() if is_past(_sample(sorted(own), _MAX_VALUES)))


def _usual_kind(spellings: Sequence[str], locale: str | None) -> str | None:
    spellings = _sample(spellings, _MAX_VALUES)
    readings = (values.parse(text, locale=locale) for text in spellings)
    explicit = Counter(parsed["kind"] for parsed in readings if parsed)
    for kind in sorted(explicit, key=lambda kind: (kind == "number", -explicit[kind])):
        if explicit[kind] < _MIN_EXPLICIT_SHARE * len(spellings):
            continue
        if kind == "number" and _are_identifiers(spellings):
            return None
        parsed = sum(values.parse(text, kind, locale=locale) is not None for text in spellings)
        if parsed >= _MIN_PARSED_SHARE * len(spellings):
            return str(kind)
    return None


def _are_identifiers(spellings: Sequence[str]) -> bool:
    """Postcodes, order numbers and the like, which are no amounts."""
    lengths = {len(text) if text.isdigit() else 0 for text in spellings}
    is_fixed = len(spellings) > 2 and len(lengths) == 1 and max(lengths) >= 5
    return is_fixed or sum(bool(_IDENTIFIER.fullmatch(text)) for text in spellings) > len(spellings) / 10


def _sample(items: Sequence[str], limit: int) -> Sequence[str]:
    return items[:: len(items) // limit + 1]
