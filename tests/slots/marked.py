"""Examples from marked-up sentences."""

import json
import re

import meant


def row(marked, intent):
    """`fly to [Rome](city)`, or `[Rome](to:city)` for a slot with an entity."""
    text, slots = "", []
    for plain, surface, name, entity in re.findall(r"([^\[]+)|\[(.*?)\]\((\w+):?(\w*)\)", marked):
        if name:
            slots.append(
                {"start": len(text), "end": len(text + surface), "name": name, "entity": entity or None}
            )
        text += plain or surface
    return {"text": text, "intent": intent, "slots": slots}


def rows(**by_intent):
    return [row(marked, intent) for intent, each in by_intent.items() for marked in each]


def train(folder, examples, **lexicon):
    data, lists = folder / "data.jsonl", folder / "lexicon.yml"
    data.write_text("".join(json.dumps(each) + "\n" for each in examples))
    lists.write_text("".join(f"{section}: {json.dumps(given)}\n" for section, given in lexicon.items()))
    return meant.train([data, lists] if lexicon else data)


def found(model, text, **options):
    return [(slot.name, slot.value) for slot in model.predict(text, **options).slots]
