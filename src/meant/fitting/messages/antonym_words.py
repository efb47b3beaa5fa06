"""Words of opposite meaning, as regular expressions over lower-case text. The lists are model-written."""

from meant.runtime.messages.opposites import Antonyms

NEGATION = (
    r"\b(?:(can|do|does|did|is|are|was|were|have|has|would|could|should)(?:n'?t|'t|not)|not|no longer)\b"
)
IDIOMS = (
    r"\b(?:why not|not a problem|no (?:problem|worries|doubt)|not at all|(?:don'?t|do not|wouldn'?t) mind|"
    r"can'?t (?:wait|complain|thank)|couldn'?t (?:agree|be)|not only|not (?:sure|certain)|isn'?t it|"
    r"(?:don'?t|do not) (?:know|forget|worry)|don'?t you)\b"
)
_UNDONE_BY_UN = "mute install link pair follow like pin hide ban archive"
_NEGATOR = r"not|never|no longer|hardly|\w+n't|isnt|dont|wasnt|didnt|doesnt|no(?= good)"
_TURN = r"(?:turn|switch|power|flip|put)(?:s|ed|ing)?"
_UNTIL_ON = r"(?:(?! off\b| out\b| up\b| down\b)[\w' ]){0,40}?"


def _verbs(listed: str) -> str:
    """The plain forms alone: "my card is blocked" reports a state, and asks for no opposite."""
    return "|".join(word.replace("_", " ?") for word in listed.split())


def _actions(positive: str, negative: str, exceptions: str = "(?!)") -> Antonyms:
    """After an article such a word is a noun, as in "open the lock"."""
    sides = _verbs(positive), _verbs(negative)
    return Antonyms(*sides, rf"{exceptions}|(?:the|an?|my|your) (?:{'|'.join(sides)})")


STATES = [
    Antonyms(
        _verbs("""yes yeah yep yup sure correct right true accurate ok okay alright agree agreed confirm
        affirm
        affirmative exactly fine good great happy love loved like liked enjoy enjoyed excellent amazing
        awesome
        perfect wonderful fantastic tasty delicious satisfied pleased helpful useful positive well"""),
        _verbs("""no nope nah wrong incorrect false untrue inaccurate mistaken disagree deny negative bad sad
        unhappy awful terrible horrible hate hated dislike disappointed disappointing dissatisfied unsatisfied
        unhelpful useless disgusting unacceptable"""),
        rf"{IDIOMS}|good (?:morning|afternoon|evening|night|day|bye)|right (?:now|away)|as well|"
        r"(?:'d|would|something|things) (?:like|love)|like to|no (?:one|more|longer(?! \w))",
        _NEGATOR,
    ),
    Antonyms("available|in stock", "unavailable|out of stock|sold out|run out", "(?!)", _NEGATOR),
]
ACTIONS = [
    Antonyms(
        rf"{_TURN}{_UNTIL_ON} on|(?<! off )on(?=\W*$)|^on|enable|activate|reactivate",
        r"off|disable|deactivate|shut ?down",
        r"(?:day|days|time|pay|paid|take|takes|cross|call|drop|log|sign) off",
    ),
    _actions("add insert append", r"remove delete erase (?:take|cross|tick|strike)[\w\s]{1,40}?off"),
    _actions("block lock freeze suspend", "unblock unlock unfreeze unsuspend reactivate"),
    _actions("open", "close shut", r"(?:when|what time|how late|until)\b.*|close (?:to|by)"),
    _actions(
        "increase raise turn_up turn_it_up louder brighter warmer faster speed_up upgrade",
        "decrease lower reduce turn_down turn_it_down quieter dimmer darker cooler slower slow_down "
        "downgrade",
    ),
    _actions("start resume unpause", "stop pause"),
    _actions("subscribe opt_in sign_up join", "unsubscribe opt_out leave"),
    _actions("log_in sign_in check_in", "log_out sign_out log_off check_out"),
    _actions("buy purchase", "sell"),
    _actions("deposit", "withdraw"),
    _actions("accept approve allow", "reject decline refuse"),
    _actions("next forward", "previous rewind"),
    _actions("upload import", "download export"),
    _actions("attach", "detach"),
    *(_actions(verb, f"un{verb}") for verb in _UNDONE_BY_UN.split()),
    *(_actions(verb, f"dis{verb}") for verb in ("connect", "arm")),
]

EITHER_WAY = r"(?:change|adjust|toggle|control|manage|update)\b"
"""An intent with such a name covers both sides, whatever its few examples say."""

_ASKING = (
    r"(?:^\W{0,9}|[,.!?] )(?:(?:please|pls|just|now|can you|could you|can i|how (?:do|can) i|how to|help me|"
    r"i (?:want|need|have|would like|'d like)(?: you)? to|i'd like to|i wanna) ){0,3}"
)
_UNDO = "cancel|stop|abort|undo|revoke|reverse|call off|delete|remove"
DOING = Antonyms(
    rf"{_ASKING}(?:set|create|start|book|schedule|add|make|place|(?:turn|switch) on|enable) (?=\w)\w+",
    rf"{_ASKING}(?:{_UNDO}|clear|disable|(?:turn|switch) off) (?=\w)\w+",
    "(?!)",
)
"""Requests to set something up, and to take it back."""

UNDOING = Antonyms("(?!)", rf"{_ASKING}(?:{_UNDO}) (?=\w)\w+", "(?!)")
TAKES_BACK = (
    r"\b(?:(?:turn|switch|call|take)\w* (?:\w+ ){0,4}off|block|freeze|no|not|lost|stolen|"
    r"refund|return|pause)\b"
)
"""A request to take something back is the opposite of any intent that has none of these words."""

_QUESTION = r"^\W{0,9}(?:is|are|was|were|did|has|have(?= i| you| we)|what|which|when|who|where|why)\b"
COMMANDS = (
    f"{_UNDO}|turn|switch|set|send|transfer|pay|add|put|block|lock|book|order|play|start|call|create|buy|"
    "change|dim|open|close|move|wake|clear"
)
LOOKING_UP = r"(?:check|show|get|tell|find|list|ask|see|view|read|track|search)\b"
DID_YOU = r"^\W{0,9}(?:did|have) (?:you|i|we) (?:already |just )?"
ASKING_ABOUT = Antonyms(
    rf"{_ASKING}(?:{COMMANDS})\b",
    _QUESTION,
    r"^\W{0,9}(?:is it (?:possible|ok)|is there a(?:ny)? way|are you able|what (?:about|if)|"
    r"why (?:not|don't)|"
    r"(?:what|where) (?:do|should|can) i|when \w+ \w+.*,)",
)
"""A command, and a question about the same thing: "did I send it" must not send it."""
