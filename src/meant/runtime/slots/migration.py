"""How the slot tagger's parts of older formats become today's."""

from meant.runtime.storage.migration import Description, Step, new_part, renaming


def _tagger(part: Description) -> None:
    """Format 1 kept slots' edges as the CRF gave them, and knew no values and no bare replies."""
    precedence = new_part(part, "slot-precedence", min_probability=0.8, exact=0.95, inexact=0.8)
    part["fields"].update(precedence=precedence, edges=None, value_features=None, bare_replies=None)


def _tag_set(part: Description) -> None:
    renaming(kinds="labels")(part)
    part["fields"]["penalty"] = 3.0


def _entity(part: Description) -> None:
    """In format 1 an exact match was a slot under every intent."""
    renaming(kinds="labels", doubted="vetoed", trusted="gives_slots")(part)
    part["fields"]["is_global"] = True


FROM_FORMAT_1: dict[str, Step] = {
    "entity": _entity,
    "slot-kind": renaming("slot-label"),
    "slot-network": renaming(reaches="dilations"),
    "slot-tagger": _tagger,
    "tag-set": _tag_set,
}
