"""A LUIS app as its JSON describes it. The reader of `.lu` files builds the same description."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from meant.core.dataset import Span
from meant.data.documents import Entry, entry_at
from meant.data.formats.azure import code_points, intent_label, label_of
from meant.data.reading import Reading
from meant.data.templates.syntax import Slot, parse

_FEATURES = {
    "phraselists": "phrase lists",
    "model_features": "phrase lists",
    "regex_features": "regular expression features",
}


class App:
    """Slots do not nest here, so an entity with several children gives way to them.

    One with a single child, as From round Airport, keeps its name and has the child as its type.
    """

    def __init__(self, document: Entry, reading: Reading) -> None:
        self._document, self._reading = document, reading
        self._learned = list(_descendants(document.entries("entities") + document.entries("composites")))
        self._lists = {each.text("name"): each for each in document.entries("closedLists")}
        regexes = document.entries("regex_entities") + document.entries("regexEntities")
        self._regexes = {each.text("name"): each for each in regexes}
        self._prebuilts = {each.text("name"): each.place for each in document.entries("prebuiltEntities")}
        self._prebuilts |= dict.fromkeys(document.texts("bing_entities"), document.place)
        self._children = {
            each.text("name"): [child.text("name") for child in _children(each)] for each in self._learned
        }
        self._parents = Counter(child for names in self._children.values() for child in names)
        self._types = {name: names[0] for name, names in self._children.items() if len(names) == 1}
        for entity in self._learned:
            for model, is_required in _features(entity):
                if is_required and model in (*self._lists, *self._regexes, *self._prebuilts):
                    self._types[entity.text("name")] = model
        self._types = {name: self._types.get(type_, type_) for name, type_ in self._types.items()}

    def add_entities(self) -> None:
        document, reading = self._document, self._reading
        reading.add_settings(document.optional_text("culture"), None, document.place)
        for intent in document.entries("intents"):
            reading.declare_intent(intent_label(intent.text("name")), intent.place)
        for name, entity in self._lists.items():
            reading.add_lookup(name, _values(entity), closed=True)
        for name, entity in self._regexes.items():
            pattern = entity.text("regexPattern")
            reading.add_pattern(name, pattern and f"(?i){pattern}", entity.place, foreign=True)
        lexicon, bound = reading.dataset.lexicon, set(self._types.values())
        lexicon.global_slots |= ({*self._lists, *self._regexes} - bound) & {
            *lexicon.lookups,
            *lexicon.patterns,
        }
        for name, place in self._prebuilts.items():
            reading.add_built_in(name, place, everywhere=True)
        for entity in self._learned:
            self._add_optional_features(entity)
        for key, kind in _FEATURES.items():
            for feature in document.entries(key):
                reading.pass_over(kind, feature.place)

    def _add_optional_features(self, entity: Entry) -> None:
        name, reading = entity.text("name"), self._reading
        for model, _ in _features(entity) if name not in self._types else ():
            if model in self._prebuilts:
                reading.add_built_in(name, entity.place, of=model)
            elif model in self._lists and name not in self._lists:
                reading.count_characters(len(str(self._lists[model])), entity.place)
                reading.add_lookup(name, _values(self._lists[model]))
                reading.dataset.lexicon.hints.add(name)

    def add_utterance(self, utterance: Entry, *, is_utf16: bool = True) -> None:
        text = utterance.text("text")
        offset = code_points(text, utterance.place) if is_utf16 else int
        spans = self._spans(self._nested(utterance.entries("entities")), offset, None)
        self._reading.add(text, label_of(utterance), spans, utterance.place)

    def add_pattern(self, pattern: str, intent: str, place: str) -> None:
        parts = parse(pattern.strip().strip("^"), place, self._slot_named)
        self._reading.add_template(parts, intent_label(intent), place, foreign=True)

    def _slot_named(self, written: str) -> Slot:
        name, role = self.name_and_role(written)
        return Slot(name, self._types.get(name), role)

    def name_and_role(self, written: str) -> tuple[str, str | None]:
        """From `entity`, `entity:role`, or a role alone."""
        written = written.removeprefix("@").strip()
        name, _, role = (written, "", "") if "::" in written else written.partition(":")
        name = name.strip().strip("\"'")
        return (
            (self._owners[name], name) if name in self._owners and not role else (name, role.strip() or None)
        )

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The entity of each role."""
        keys = ("entities", "composites", "closedLists", "regex_entities", "prebuiltEntities")
        entities = {each.text("name"): each for key in keys for each in self._document.entries(key)}
        roles = ((role, name) for name, each in entities.items() for role in each.texts("roles"))
        return {role: name for role, name in roles if role not in entities}

    def _nested(self, entities: list[Entry]) -> list[Entry]:
        """Up to schema 6, a composite and its children are listed side by side."""
        top: list[Entry] = []
        for entity in sorted(entities, key=self._outer_first):
            if (
                top
                and entity.text("entity") in self._children.get(top[-1].text("entity"), ())
                and entity.integer("endPos") <= top[-1].integer("endPos")
            ):
                top[-1]["children"] = [*top[-1].entries("children"), entity]
            else:
                top.append(entity)
        return top

    def _outer_first(self, entity: Entry) -> tuple[int, int, bool]:
        is_leaf = not self._children.get(entity.text("entity"))
        return entity.integer("startPos"), -entity.integer("endPos"), is_leaf

    def _spans(
        self, entities: list[Entry], offset: Callable[[int], int], outer_role: str | None
    ) -> Iterator[Span]:
        for entity in entities:
            name, children = entity.text("entity"), entity.entries("children")
            role = entity.optional_text("role") or outer_role
            is_wrapper = name in self._types and len(children) == 1 and not children[0].entries("children")
            if children and not is_wrapper:
                self._reading.pass_over("parent entities, whose children are the slots", entity.place)
                # Where two parents have a child of the same name, the parent's name tells them apart.
                is_shared = any(self._parents[child.text("entity")] > 1 for child in children)
                yield from self._spans(children, offset, role or (name if is_shared else None))
            else:
                inner = children[0] if children else entity
                start, end = offset(inner.integer("startPos")), offset(inner.integer("endPos") + 1)
                yield Span(start, end, name, entity=self._types.get(name), role=role or None)


def _children(entity: Entry) -> list[Entry]:
    """Early schemas give only their names."""
    return [
        each if isinstance(each, Entry) else entry_at(entity.place, name=str(each))
        for each in entity.items_of("children")
    ]


def _descendants(entities: list[Entry]) -> Iterator[Entry]:
    for entity in entities:
        yield from _descendants(_children(entity))
        if entity.keys() - {"name"}:
            yield entity


def _features(entity: Entry) -> Iterator[tuple[str, bool]]:
    """The models that an entity draws on, and whether each must match."""
    if model := entity.optional_text("instanceOf"):
        yield model, True
    for feature in entity.entries("features"):
        yield feature.optional_text("modelName") or "", feature.flag("isRequired")


def _values(closed_list: Entry) -> list[tuple[str, list[str]]]:
    return [(each.text("canonicalForm"), each.texts("list")) for each in closed_list.entries("subLists")]
