"""Stock ways to say yes and no, for a bot that has such an intent. The phrases are model-written.

An encoder puts "wrong" nearer to "right" than to "no", so a few examples cannot teach it these.
"""

from meant.core.dataset import Example
from meant.fitting.job import Job
from meant.runtime.messages.words import WORD, lowered

_YES = "that's right, that's correct, correct, true, exactly, I agree, go ahead, do it, confirm, that's fine"
_NO = "that's wrong, that's incorrect, wrong, incorrect, false, I disagree, that's a mistake, not correct"
_SHORT = 4


def stock_replies(job: Job) -> list[Example]:
    """Where the bot has a yes and lacks a no, or the reverse, the other side is out of scope."""
    short = [
        (words, example.intent)
        for example in job.data.examples
        if len(example.text) < 40 and 0 < len(words := WORD.findall(lowered(example.text))) <= _SHORT
    ]
    yes, no = ({intent for words, intent in short if words == [word]} for word in ("yes", "no"))
    if yes == no or len(yes) > 1 or len(no) > 1:
        return []
    # A word that another intent's short examples use, such as "wrong" in feedback, stays that intent's.
    taken = {word for words, intent in short if intent not in yes | no for word in words}
    return [
        Example(phrase, next(iter(intents), None))
        for phrases, intents in ((_YES, yes), (_NO, no))
        for phrase in phrases.split(", ")
        if phrase.split()[-1] not in taken - {"it"}
    ]
