"""The distinct texts of some traffic, in bounded memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from meant.core.progress import log, progress
from meant.core.text import canonical, counted, repeat_key
from meant.runtime.costly import CostlyPredictor
from meant.runtime.encoding.encoder import Encoder
from meant.runtime.model import Model
from meant.traffic.junk import is_junk, mash_among

_PUNCTUATION = str.maketrans("", "", ".,!?¿¡…'\"。，！？")
_MAX_COSTLY_TEXTS = 1_000
_ROWS_A_STEP = 10_000


@dataclass(slots=True)
class Message:
    """A text with its repeats."""

    text: str
    """As it first came."""
    rows: list[int]
    """Its positions in the traffic, from 0."""
    priority: float = 0.0
    """The least of a random number for each row. A sample keeps the lowest, so common texts stay in it."""


@dataclass(frozen=True)
class Pool:
    messages: list[Message]
    """In order of first appearance, without blank texts and junk."""
    rows: int
    """How many rows the traffic has in all."""


def message_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or sentence marks."""
    return " ".join(repeat_key(text).translate(_PUNCTUATION).split())


def collect(texts: Iterable[str], limit: int, seed: int) -> Pool:
    """Reads the traffic once. Past `limit` distinct texts it keeps a sample, by priority sampling."""
    draw, found = Random(seed).random, dict[str, Message]()
    threshold, position = 1.0, -1
    with progress("Reading", None) as advance:
        for position, text in enumerate(texts):
            if not position % _ROWS_A_STEP:
                advance(_ROWS_A_STEP)
            key, priority = message_key(text), draw()
            if message := found.get(key):
                message.rows.append(position)
                message.priority = min(message.priority, priority)
            elif key and priority < threshold:
                found[key] = Message(text, [position], priority)
                if len(found) > 2 * limit:
                    threshold, found = _thinned(found, limit)
    if len(found) > limit:
        threshold, found = _thinned(found, limit)
    if threshold < 1:
        log.info(
            "Working on a sample of %s from %s.", counted(limit, "distinct text"), f"{position + 1:,} rows"
        )
    return Pool([each for each in found.values() if not is_junk(canonical(each.text))], position + 1)


def without_mash(messages: list[Message], encoder: Encoder | None) -> list[Message]:
    """Nobody mashes the same keys twice, so a text with repeats stays."""
    mash = mash_among([each.text for each in messages if len(each.rows) == 1], encoder) if encoder else ()
    return [each for each in messages if each.text not in mash]


def affordable(model: Model | None, limit: int) -> int:
    """How many texts to ask a model about: far fewer where each one costs a request, or seconds."""
    return _MAX_COSTLY_TEXTS if model and any(model.predictor.parts(CostlyPredictor)) else limit


def _thinned(found: dict[str, Message], limit: int) -> tuple[float, dict[str, Message]]:
    threshold = sorted(message.priority for message in found.values())[limit]
    return threshold, {key: message for key, message in found.items() if message.priority < threshold}
