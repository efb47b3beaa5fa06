"""Where a text holds numbers, dates and other values: evidence for the tagger."""

from collections.abc import Sequence
from dataclasses import dataclass

from meant.runtime.slots.offsets import overlapping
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

    def of_slots(
        self,
        text: str,
        slots: Sequence[tuple[int, int, int, *tuple[object, ...]]],
        values: Sequence[ValueSpan],
        locale: str | None = None,
    ) -> list[list[ValueSpan]]:
        """The values that each slot touches. `slots` start with their start, end and label.

        Where slots share a value, as in "[6 am] next [Friday]", each gets the one between its neighbours.
        """
        own: list[list[ValueSpan]] = [[] for _ in slots]
        for start, end, kind in values:
            sharing = overlapping(slots, start, end)
            for at in sharing:
                first, last, label = slots[at][:3]
                others = [slots[each] for each in sharing if slots[each][2] != label]
                low = max([start, *(other[1] for other in others if other[1] <= first)])
                high = min([end, *(other[0] for other in others if other[0] >= last)])
                if not others:
                    own[at].append((start, end, kind))
                elif text[low:first].strip() or text[last:high].strip():
                    inner = [(low + a, low + b, its) for a, b, its in self.spans(text[low:high], locale)]
                    own[at] += [inner[each] for each in overlapping(inner, first, last)]
        return own
