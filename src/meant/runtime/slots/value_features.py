"""Where a text holds numbers, dates and other values: evidence for the tagger."""

from dataclasses import dataclass

from meant.runtime.storage.part import Part

ValueSpan = tuple[int, int, str]
"""A value's start, end and kind."""


@dataclass(eq=False, repr=False)
class ValueFeatures(Part, kind="value-features"):
    labels: list[int]
    """The labels of a built-in kind. A text that can have none of them is not searched."""
    locale: str | None
    """For a text whose context names none."""

    def spans(self, text: str, locale: str | None = None) -> list[ValueSpan]:
        from meant.values import spans

        return spans(text, locale=locale or self.locale)
