"""Rewrites the description of a model in an older format as the current format describes it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from meant.runtime.storage.packing import Packed

Description = dict[str, Any]
"""A part in a manifest: its `kind`, `name` and `fields`."""
Step = Callable[[Description], None]


def migrate(packed: Packed, version: int) -> Packed:
    if version > 1:
        return packed
    from meant.runtime.slots.migration import FROM_FORMAT_1

    return replace(packed, root=_rewritten(packed.root, _FROM_FORMAT_1 | FROM_FORMAT_1))


def renaming(kind: str | None = None, /, **names: str) -> Step:
    """A step that gives a part a new kind, and its fields new names."""

    def rename(part: Description) -> None:
        part["kind"] = kind or part["kind"]
        part["fields"] = {names.get(name, name): value for name, value in part["fields"].items()}

    return rename


def new_part(owner: Description, kind: str, /, **fields: Any) -> Description:
    return {"kind": kind, "name": f"{owner['name']}.{kind}", "fields": fields}


def _rewritten(description: Any, steps: dict[str, Step]) -> Any:
    """Applies each part's step, to the inner parts first."""
    match description:
        case list():
            return [_rewritten(item, steps) for item in description]
        case {"kind": str(kind), "name": name, "fields": dict(fields)}:
            inner = {key: _rewritten(value, steps) for key, value in fields.items()}
            part = {"kind": kind, "name": name, "fields": inner}
            if kind in steps:
                steps[kind](part)
            return part
        case {"map": dict(entries)}:
            return {"map": {key: _rewritten(value, steps) for key, value in entries.items()}}
        case _:
            return description


def _cascade(part: Description) -> None:
    renaming(quick="first_stage", least_lead="min_margin", least_scopes="min_scopes")(part)
    part["fields"]["scope_map"] = [0.0, 1.0]


def _classifier(part: Description) -> None:
    fields = part["fields"]
    encoder, head, ngrams, tagger = (fields.pop(name) for name in ("encoder", "head", "ngrams", "tagger"))
    blocks = [encoder and new_part(part, "encoder-block", encoder=encoder, head=head), ngrams]
    fields.update(blocks=[block for block in blocks if block], tagger=tagger)


def _ngrams(part: Description) -> None:
    unspaced = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
    marks = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
    renaming(rarity="idf")(part)
    part["fields"]["hasher"] = new_part(
        part,
        "ngram-hasher",
        bucket_bits=20,
        longest_character_gram=4,
        word_pattern=f"(?:[^\\W{unspaced}]+|[{marks}])+|[^\\s.,]",
        masks={"map": {r"\d(?:[ -]?\d){6,}": "0000000"}},
    )


def _any_length(part: Description) -> None:
    part["fields"]["passages"] = new_part(
        part,
        "passages",
        length=part["fields"].pop("passage_length"),
        near_best=0.25,
        inverse_temperature=8.0,
        penalty=0.06,
        max_penalty=0.2,
        full_weight_words=3,
    )


_FROM_FORMAT_1: dict[str, Step] = {
    "any-length": _any_length,
    "cascade": _cascade,
    "classifier": _classifier,
    "ngram-scorer": renaming("ngram-block"),
    "ngrams": _ngrams,
    "single-label-calibration": renaming(lead_weights="margin_weights"),
    "stopping-rule": renaming(least_scope="min_scope", least_lead="min_margin"),
}
