"""The entity definitions of a `.lu` file, as LUIS's JSON has them."""

import re

from meant.core.errors import DataError
from meant.data.documents import Entry, entry_at
from meant.data.templates.syntax import MAX_DEPTH

_SECTIONS = {
    **dict.fromkeys(("ml", "simple", "patternany"), "entities"),
    "composite": "composites",
    "list": "closedLists",
    "prebuilt": "prebuiltEntities",
    "regex": "regex_entities",
    "phraselist": "phraselists",
    "intent": "features of intents",
}
_WORD = re.compile(r""""([^"]*+)"|'([^']*+)'|([^\s,]++)""")
_ROLES = ("hasrole", "hasroles")
_FEATURES = ("usesfeature", "usesfeatures", "hasfeature", "hasfeatures")
_KEYWORD = re.compile("|".join((*_ROLES, *_FEATURES, "(dis|en)abled.*")), re.IGNORECASE)


class Entities:
    def __init__(self, app: Entry) -> None:
        self._app = app
        self._named: dict[str, tuple[str, Entry]] = {}
        self._section = ""
        self._parents: list[tuple[int, Entry]] = []
        """The entity being defined, and its children that are still open, each with its indent."""

    def define(self, line: str, place: str) -> None:
        """Takes `@ type name roles = definition`. A name that is known needs no type."""
        if line.startswith("$"):
            return self._define_as_ludown(line[1:], place)
        head, _, definition = line[1:].partition("=")
        words = _words(head)
        type_ = words.pop(0).lower() if words[1:] and words[0].lower() in _SECTIONS else ""
        if not words:
            raise DataError(f"{place}: an entity has no name. Write it as `@ ml name`.")
        # In `@ sizes size`, the list `sizes` is a required feature of the learned entity `size`.
        is_instance = not type_ and words[1:] and not _KEYWORD.fullmatch(words[1])
        model = words.pop(0) if is_instance else None
        entity = self._open("ml" if model else type_, words[0].partition("(")[0], place)
        entity["instanceOf"] = model or entity.get("instanceOf")
        _add_roles_and_features(entity, words[1:])
        return self.add_item(definition.strip(), 0, place) if definition.strip() else None

    def _define_as_ludown(self, line: str, place: str) -> None:
        """The earlier syntax: `$name:simple`, `$name:value=`, `$name:/pattern/` and `$PREBUILT:name`."""
        name, _, rest = (part.strip() for part in line.partition(":"))
        first = "".join(rest.split()[:1])
        if name.lower() == "prebuilt":
            self._open("prebuilt", first, place)
        elif rest.startswith(("/", "[")):
            self._open("regex" if rest[0] == "/" else "composite", name, place)
            self.add_item(rest, 0, place)
        elif (value := re.match(r"([^=]*+)=", rest)) and not value[1].lower().endswith("roles"):
            self._open("list", name, place)
            self.add_item(f"{value[1]}:", 0, place)
        else:
            self._open(first.lower() if first.lower() in _SECTIONS else "", name, place)

    def _open(self, type_: str, name: str, place: str) -> Entry:
        section = _SECTIONS.get(type_)
        if name not in self._named or section not in (None, self._named[name][0]):
            entity = entry_at(
                place, name=name, roles=[], features=[], children=[], subLists=[], regexPattern=""
            )
            self._named[name] = section or "entities", entity
            self._app.setdefault(section or "entities", []).append(entity)
        self._section, entity = self._named[name]
        self._parents = [(-1, entity)]
        return entity

    def add_item(self, item: str, indent: int, place: str) -> None:
        entity = self._parents[0][1]
        if self._section == "regex_entities":
            entity["regexPattern"] = item[1 : item.rfind("/")] if item.startswith("/") else item
        elif self._section == "composites":
            entity["children"] += [name.strip() for name in re.split("[,;]", item.strip("[]"))]
        elif self._section == "closedLists":
            _add_to_list(entity["subLists"], item, place)
        elif self._section == "entities" and item.startswith("@"):
            self._add_child(_words(item[1:].partition("=")[0]), indent, place)

    def _add_child(self, words: list[str], indent: int, place: str) -> None:
        while self._parents[-1][0] >= indent:
            self._parents.pop()
        if len(words) < 2 or len(self._parents) > MAX_DEPTH:
            raise DataError(f"{place}: a child entity does not parse. Write it as `- @ ml name`.")
        model = None if words[0].lower() in _SECTIONS else words[0]
        child = entry_at(place, name=words[1], instanceOf=model, roles=[], features=[], children=[])
        _add_roles_and_features(child, words[2:])
        self._parents[-1][1]["children"].append(child)
        self._parents.append((indent, child))


def _words(text: str) -> list[str]:
    return ["".join(groups) for groups in _WORD.findall(text)]


def _add_roles_and_features(entity: Entry, words: list[str]) -> None:
    is_feature = False
    for word in words:
        if word.lower() in (*_ROLES, *_FEATURES):
            is_feature = word.lower() in _FEATURES
        elif is_feature:
            entity["features"].append(
                entry_at(entity.place, modelName=word.rstrip("*"), isRequired=word.endswith("*"))
            )
        else:
            entity["roles"].append(word)


def _add_to_list(sublists: list[Entry], item: str, place: str) -> None:
    """A line that ends in a colon is a canonical value, and the lines below it are its synonyms."""
    if item.endswith(":") or not sublists or "bare" in sublists[-1]:
        sublists.append(entry_at(place, canonicalForm=item.removesuffix(":"), list=[]))
        if not item.endswith(":"):
            sublists[-1]["bare"] = True
    else:
        sublists[-1]["list"] += re.split("[,;]", item)
