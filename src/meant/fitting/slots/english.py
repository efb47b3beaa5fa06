"""English words for augmentation: values of the built-in kinds, and what people say around a slot."""

import random
import re

FILLERS_BEFORE = ("please", "hey", "ok", "hi,", "ok so", "um", "yes", "actually", "sorry,", "can you")
FILLERS_AFTER = (
    *("please", "please", ", please", "now", "now", "thanks", ", thanks", "thank you", "for me", "again"),
    *("today", "right now", "asap", "if you can", "too", "then", "instead", "as well", "pls"),
)
REPLY_FRAMES = (
    *("it's {}", "it is {}", "{} please", "{}, please", "{}, thanks", "um {}", "I think {}", "{} I think"),
    *(
        "just {}",
        "make it {}",
        "let's say {}",
        "maybe {}",
        "yes, {}",
        "that would be {}",
        "{} would be great",
    ),
    *("sure, {}", "ok {}", "{} if possible", "how about {}", "no, {}", "oh sorry, {}"),
)
NON_ANSWERS = (
    *("no", "yes", "ok", "cancel", "stop", "never mind", "I don't know", "not sure", "why", "what?", "help"),
    *(
        "no thanks",
        "forget it",
        "why do you need that",
        "skip",
        "go back",
        "hold on",
        "hello",
        "thanks",
        "hmm",
    ),
    *("start over", "talk to a human", "what do you mean", "I changed my mind", "wait", "no idea", "goodbye"),
    *("I'd rather not say", "sorry", "sure", "who are you", "what are the options", "lol", "nothing", "good"),
)
DETERMINERS = ("the", "the", "my", "some", "a", "that")
FUNCTION_WORDS = (
    *("the", "the", "a", "my", "your", "our", "is", "are", "was", "has", "have", "will", "not", "don't", "I"),
    *(
        "we",
        "you",
        "it",
        "me",
        "of",
        "in",
        "on",
        "to",
        "at",
        "with",
        "until",
        "up",
        "no",
        "all",
        "be",
        "like",
    ),
)
# To an encoder a pronoun looks like a name, and few examples show that it is none.
PRONOUNS = ("He", "She", "They", "It", "We", "You")
PREDICATES = ("asked", "can wait", "knows", "said so", "will")

_ONES = "one two three four five six seven eight nine"
_WORDS = {
    "ones": _ONES,
    "hour": f"{_ONES} ten eleven twelve",
    "teens": "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    "tens": "twenty thirty forty fifty sixty seventy eighty ninety",
    "minutes": "fifteen thirty forty-five twenty ten fifty",
    "ampm": "am pm am pm AM PM a.m. p.m.",
    "part": "morning afternoon evening",
    "unit": "second minute minute hour day week",
    "weekday": "monday Tuesday wednesday Thursday friday Friday Saturday sunday",
    "month": "January february March april June july August September october November Dec",
    "nth": "1st 2nd 3rd 4th 9th 12th 15th 21st 23rd 30th",
    "rank": "first second third fourth fifth tenth",
    "sign": "$ $ € £",
    "currency": "dollars euros pounds bucks USD eur quid",
    "side": "next this last",
}
_DIGITS = {"d": (1, 9), "h": (1, 12), "H": (13, 23), "dd": (10, 28), "mm": (10, 59), "ddd": (100, 999)}
_SHAPES = {
    "count": "{d}|{dd}|{mm}|{ones}|{teens}|{tens}|{tens} {ones}|{tens}-{ones}|{d}.{d}|{ddd}",
    "number": "{count}|{count}|{count}|{tens} {ones}|minus {hour}|-{d}|{dd} point {d}|{ones} hundred"
    "|{d},{ddd}|{dd} {d}00|a hundred and {teens}|{ones} and a half",
    "ordinal": "{nth}|{rank}|{tens} {rank}",
    "percent": "{count} percent|{mm}%|{dd}.{d}%|{count} per cent",
    "money": "{sign}{ddd}|{sign}{dd}.{mm}|{sign}{d},{ddd}|{count} {currency}|{count} {currency}|{mm}{sign}"
    "|{ones} hundred {currency}|{sign}{d}k|a thousand {currency}|{dd} dollars and {mm} cents",
    "temperature": "{count} degrees|{dd}°C|minus {hour} degrees|{mm} degrees fahrenheit|{dd}.{d}°",
    "duration": "{count} {unit}s|{count} {unit}s|{d} hours {mm} minutes|an hour and a half|half an hour|{mm}s"
    "|{dd} min|{ones} and a half {unit}s|{d}h|a {unit}|{d} minutes and {mm} seconds|a quarter of an hour",
    "clock": "{h} {ampm}|{h}{ampm}|{h}:{mm}|{h}:{mm} {ampm}|{h}.{mm}{ampm}|{H}:{mm}|{hour} {minutes}"
    "|{h} o'clock|half past {hour}|quarter to {h}|{h} in the {part}|{hour} {ampm}|noon|midnight"
    "|{dd} past {h}|{h}:{mm} at night",
    "date": "{weekday}|{side} {weekday}|tomorrow|today|the day after tomorrow|{month} {nth}|{nth} of {month}"
    "|{dd} {month}|{month} {dd}, 20{dd}|{h}/{dd}|20{dd}-0{d}-{dd}|{weekday} the {nth}|yesterday",
}
"""Templates of values by their shape. A template's fields are other shapes, words or digits."""
_FIELD = re.compile(r"\{(\w+)\}")


def has_shape(shape: str) -> bool:
    return shape in _SHAPES


def made_up(shape: str, rng: random.Random) -> str:
    """A random value of a shape."""
    if shape in _DIGITS:
        return str(rng.randint(*_DIGITS[shape]))
    if shape in _WORDS:
        return rng.choice(_WORDS[shape].split())
    return _FIELD.sub(lambda field: made_up(field[1], rng), rng.choice(_SHAPES[shape].split("|")))
