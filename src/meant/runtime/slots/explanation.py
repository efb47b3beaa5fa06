"""Says why each match of a lookup, synonym or pattern did or did not become a slot."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from meant.core.prediction import Prediction
from meant.core.text import canonical

if TYPE_CHECKING:
    from meant.runtime.model import Model


@dataclass(frozen=True)
class MatchNote:
    """A match at `text[start:end]` of the lookup, synonym or pattern called `entity`."""

    start: int
    end: int
    text: str
    entity: str
    is_slot: bool
    reason: str
    """A sentence for the user."""


def explain_matches(model: "Model", prediction: Prediction | str) -> list[MatchNote]:
    """A note for each match in a prediction's text, in order. A text is predicted first."""
    from meant.runtime.slots.lexicon import Match, Strength
    from meant.runtime.slots.offsets import Offsets
    from meant.runtime.slots.tagger import SlotTagger
    from meant.runtime.slots.units import Units

    tagger = next(model.predictor.parts(SlotTagger), None)
    if not tagger or not (lexicon := tagger.lexicon):
        return []
    answer = model.predict(prediction) if isinstance(prediction, str) else prediction
    if not answer.ranking:
        return []
    text, intent = canonical(answer.text), answer.ranking[0].intent
    rows = [model.intents.index(each) for each in answer.intents or [intent]]
    offsets = Offsets(answer.text, text)

    def note(match: Match, whole: Match) -> MatchNote:
        entity = lexicon.entities[match.entity]
        start, end = offsets.in_text(match.start, match.end)
        names = {tagger.tags.labels[label].name for label in entity.labels} or {entity.name}
        rivals = [slot for slot in answer.slots if slot.start < end and start < slot.end]
        own = [slot for slot in rivals if (slot.start, slot.end) == (start, end) and slot.name in names]
        if own:
            reason = f"It fills the slot {own[0].name}."
        elif not entity.gives_slots:
            reason = f"{entity.name} is only a hint, and the words around the match do not make it a slot."
        elif entity.is_vetoed(text[match.start : match.end]):
            reason = "The examples leave this value unmarked at least as often as they mark it."
        elif match.strength == Strength.HINT:
            reason = "The list has it in capitals, and the text does not."
        elif not entity.fills_slot(match.strength, bool(tagger.tags.intents_with(entity.labels)[rows].any())):
            reason = f"No example of the intent {intent} has a slot for {entity.name}."
        elif rivals:
            reason = f"The slot {rivals[0].name} ({rivals[0].text!r}) overlaps it, and takes precedence."
        elif whole.strength == Strength.HINT:
            reason = "It is only part of a word."
        else:
            reason = "It lies in a part of the text that did not decide the intent."
        return MatchNote(start, end, answer.text[start:end], entity.name, bool(own), reason)

    strongest = {match[:3]: match for match in reversed(lexicon.matches(Units([text]))[0])}
    matches = sorted(strongest.values())
    wholes = tagger.edges.whole_matches(text, matches, lexicon) if tagger.edges else matches
    return list(map(note, matches, wholes))
