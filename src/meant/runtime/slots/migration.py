"""How the slot tagger's parts of older formats become today's."""

from meant.runtime.storage.migration import Step

FROM_FORMAT_1: dict[str, Step] = {}
