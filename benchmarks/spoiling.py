"""Spoils texts as customers do, to tune on dev splits. The greetings and stories are model-written."""

import re
from random import Random

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_OPENINGS = (
    "Hi there,",
    "Hello!",
    "Good evening.",
    "hey guys",
    "Sorry if this was asked before, but",
    "Hi, hope all is well.",
    "Quick one for you:",
    "Dear team,",
    "Morning! It's me again.",
    "ok so",
    "I'm not great with computers, so bear with me.",
    "Hello, my neighbour said that you could help.",
    "It has been a long week and the kids are ill. Anyway,",
    "Apologies for the late message.",
    "Hi, long-time customer here.",
    "yo",
    "Excuse me,",
    "I hope you can help me.",
)
_CLOSINGS = (
    "Thanks!",
    "thank you so much",
    "Many thanks in advance.",
    "Cheers, Tom",
    "Kind regards, Priya Nair",
    "Have a lovely weekend!",
    "I really appreciate it.",
    "Sent from my phone",
    "Sorry for the hassle.",
    "Let me know, thanks.",
    "You guys are the best.",
    "Talk soon.",
    "Any help would be great.",
    "thx",
)


def with_typo(text: str, random: Random) -> str:
    """One letter of one word is dropped, doubled, swapped or replaced by its neighbour key."""
    if not (words := list(re.finditer(r"[A-Za-z]{4,}", text))):
        return text
    word = random.choice(words)
    at = random.randrange(word.start(), word.end() - 1)
    letter, following = text[at], text[at + 1]
    keys = next(row for row in _KEY_ROWS if letter.lower() in row)
    place = keys.index(letter.lower())
    neighbour = random.choice(keys[max(place - 1, 0) : place] + keys[place + 1 : place + 2])
    spoiled = random.choice([following, letter * 2 + following, following + letter, neighbour + following])
    return text[:at] + spoiled + text[at + 2 :]


def with_chatter(text: str, random: Random) -> str:
    stop = "" if text[-1] in ".?!" else random.choice(["", ".", ","])
    return f"{random.choice(_OPENINGS)} {text}{stop} {random.choice(_CLOSINGS)}"
