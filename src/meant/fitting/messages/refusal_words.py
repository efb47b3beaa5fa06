"""The cues of a refusal. The lists are model-written: English in full, and the commonest of other languages.

A refusal says what the speaker does not want. A complaint ("it doesn't work") says what is not so, and has
no cue here.
"""

from meant.fitting.messages.antonym_words import COMMANDS
from meant.runtime.messages.refusals import RefusalCues

REVERSALS = (
    r"\b(?:cancel\w*|stop|abort|undo|revoke|reverse|revert|delete|remove|erase|clear|terminate|close|end|"
    r"quit|unsubscribe|disable|deactivate|rid|scrap|halt)\b"
)


def _not_after(words: str) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words.split())


_DONT = r"(?:don'?t|do not|dnt|do'nt|don t)"
_ADVERB = r"(?: (?:really|actually|even|just|honestly|definitely|absolutely|simply|currently|ever|also))*"
_LEAD_IN = r"please|pls|plz|just|and|but|so|no|nope|wait|actually|oh|ok|okay|hey|hi|now|then|kindly|um|uh|yes"
_CLAUSE_START = rf"(?:^\W{{0,9}}|(?<=[,;:.!?(\n-])\s{{0,9}}|\b(?:{_LEAD_IN}) )"
# After these words a negation is a condition, a question or a quotation.
_NOT_EMBEDDED = _not_after("if when why that unless whether what say saying says something things")
_I = rf"(?:\b(?=i|we){_NOT_EMBEDDED}(?:i|we){_ADVERB} |{_CLAUSE_START})"
_I_AM = rf"(?:\b(?=i|we){_NOT_EMBEDDED}(?:i'?m|i am|we'?re|we are|i was){_ADVERB} |{_CLAUSE_START})"
_NO_SUBJECT = _not_after("i we you u they it he she who that which why to")
_WISH = r"want|wanna|need|wish|require|care (?:to|for|about)|feel like|intend|plan (?:to|on)|fancy"
# With no subject, "don't" is an order, unless "I" or "it" was dropped or the phrase is an idiom.
_NO_ORDER = (
    r"you|u|i|we|they|know|understand|see|have|get (?:it|why|how|what)|think|remember|recall|recogni[sz]e|"
    r"forget|let me forget|worry\W*(?:$|,)|mind|hesitate|like|believe|seem|work|care|feel|mention it|really|"
    r"want|wanna|need"
)
_TROUBLE = "lost|lose|stolen|missing|broken|damaged|declined|blocked|frozen|locked|expired|hacked|late|faulty"

# Each key is a quick test that a text must pass before the slower patterns under it are tried.
_ENGLISH = {
    _DONT: [
        rf"{_CLAUSE_START}{_DONT}{_ADVERB} (?:bother(?: to| with)?|worry about|you dare|"
        rf"(?!(?:{_NO_ORDER})\b))(?:\b|$)",
        rf"\b(?=d){_NO_SUBJECT}{_DONT} (?=(?:{COMMANDS})\b)",
        rf"{_I}{_DONT}{_ADVERB} (?:have to|think (?:i|we)(?:'ll| will)? ((?:want|need)\b)|"
        r"think (?:you|u) (?:should|need to))",
    ],
    rf"{_WISH}|have to|should|must": [
        rf"{_I}(?:{_DONT}|no longer|never|won'?t|will not|wouldn'?t|would not){_ADVERB} ((?:{_WISH})\b)",
        rf"\b(?=you|u){_NOT_EMBEDDED}(?:you|u){_ADVERB} (?:(?:{_DONT}|no longer){_ADVERB} (?:need|have) to|"
        r"needn'?t|need not|shouldn'?t(?! have)|should not(?! have)|mustn'?t|must not)\b",
    ],
    r"did ?n|never": [
        rf"{_I}(?:didn'?t|did not|never){_ADVERB} "
        r"(?:(?:mean|meant|intend(?:ed)?|want(?:ed)?)(?: for you)? to|"
        r"(?:ask(?:ed)?|tell|told) you to|(want(?:ed)?))\b",
    ],
    r"be needing|be wanting": [rf"{_I}(?:won'?t|will not) be (?:needing|wanting)\b"],
    r"no ": [
        rf"{_I}(?:have|got|see) no (?:need|wish|desire|intention|interest|plans?) (?:to|for|of|in)\b",
        r"\b(?:there(?:'s| is) )?no (?:need|reason(?= to| for you)|point)"
        r"(?: (?:for you )?to| for| of| in)?\b",
        rf"{_CLAUSE_START}no (?!thank|one\b|worr)(\w+(?: \w+)?) (?:please|needed|required|for me)\W*$",
    ],
    r"refuse|decided|changed": [
        rf"{_I}(?:refuse to|(?:have )?decided (?:not to|against)|changed (?:my|our) minds? (?:about|on))\b"
    ],
    r"interested|asking|looking|trying|planning|ready|wanting|not here|going to|gonna": [
        rf"{_I_AM}(?:not|no longer){_ADVERB} (?:interested(?: in)?|going to|gonna|"
        r"(?:asking|looking|trying|planning|ready|wanting|here)(?: you)? (?:to|for|about|on))\b",
    ],
    r"rather|prefer": [
        r"\b(?:i'?d|i would|we'?d|we would|i) (?:rather|prefer)(?: (?:that |if )?you)? "
        r"(?:not|didn'?t|don'?t)(?: to)?\b"
    ],
    r"u not|to not|please not": [
        r"\bi (?:want|need|told|asked) you (?:not to|to not)\b",
        r"\b(?:can|could|would|will) (?:you|u)(?: please)? not\b",
    ],
    r"necessary|needed|wanted": [
        r"\b(?:it(?:'s| is) )?(?:not necessary|unnecessary) (?:for you )?to\b",
        r"(?:^|(?<=[,;.!?]))\s{0,9}([\w' ]{3,60}?) (?:is|are) (?:not |no longer |un)"
        r"(?:needed|necessary|wanted)\b",
    ],
    r"never|s not|refrain|hold off|circumstances|forget": [
        rf"{_CLAUSE_START}(?:never(?: ever)? (?!(?:mind|got|had|saw|made|came|\w+ed|been|have)\b)|"
        r"let'?s not |let us not |refrain from |hold off(?: on)? |under no circumstances(?: should you)? )",
        rf"{_CLAUSE_START}(?:never ?mind|forget(?= about| the| my| that))(?: about)? (?=\w)",
    ],
    # A trouble that is denied: "my card is not lost".
    _TROUBLE: [
        rf"{_CLAUSE_START}((?:my|the|our|it|i|we|this)\b[\w ]{{0,30}}?) (is|are|was|were|have|has|had|did)"
        rf"(?:n'?t| not| never){_ADVERB}(?= (?:been )?(?:{_TROUBLE})\b)",
    ],
}
_CONTRASTS = {
    r"instead of|rather than|without": [
        rf"{_CLAUSE_START}(?:instead of|rather than)\b",
        r"\b(?:instead of|rather than|without)(?= \w+ing\b)",
    ],
    r" but ": [r"\bnot(?= (?:\w+ ){1,2}but )"],
    r",": [
        rf"{_CLAUSE_START}not(?= (?:my|the|a|an|to)\b[^,.;!?]{{1,60}},)",
        r"(?<=, )not\b(?! (?:sure|yet|now|really|at all|even|\w+ing)\b)",
    ],
}
_ENGLISH_TRIGGER = (
    r"n'?t\b|n t\b|no\b|not\b|never|refus|refrain|hold off|forget|decided|mind|unne|unwanted|instead|rather|"
    r"without"
)

_OTHER_LANGUAGES = {
    "es": [
        r"(?<!\bsi )\b(?:ya )?no (?:me |lo |la )?(quiero|necesito|deseo|queremos|interesa|quería)\b",
        r"\bno (?:hace falta|es necesario|hay que)\b",
        rf"(?:{_CLAUSE_START}|por favor )no (?:me |le |lo |la |les )?(?!olvides|tienes|puedes|"
        rf"sabes)(\w{{2,}}[ea]s)\b",
    ],
    "pt": [
        r"(?<!\bse )\b(?:já )?não (quero|preciso|desejo)\b",
        r"\bnão (?:precisa|é necessário|é preciso)\b",
    ],
    "it": [
        r"(?<!\bse )\bnon (voglio|desidero|mi serve|ho bisogno)\b",
        rf"{_CLAUSE_START}non (?!dimenticare)(\w{{2,}}(?:are|ere|ire))\b",
    ],
    "fr": [
        r"\bje (?:ne |n')?(veux|souhaite|voudrais|désire|ai) (?:pas|plus)(?<!ai pas)(?<!ai plus)\b",
        r"\b(?:je n'ai )?(?:pas|plus) (?:besoin|la peine|envie)(?: de| d')?|\binutile d[e']",
        rf"{_CLAUSE_START}(?:ne pas |(?:ne |n')(?:me |le |la )?(?!oublie|fonctionne|marche)(\w{{2,}}(?:ez|"
        r"e)) pas\b)",
    ],
    "de": [
        r"\b(ich (?:will|möchte|brauche)(?: [\w']+){0,6}?) (?:nicht(?! mehr warten)|keine?[nmrs]?)\b",
        r"\b(bitte(?: \w+){0,5}?) (?:nicht(?! vergessen)|keine?[nmrs]?)\b",
        rf"{_CLAUSE_START}((?:mach|schalt|schick|send|überweis|stell|ruf|spiel|buch|bestell|lösch|"
        r"sperr|kündig|"
        r"storniere|weck)e?(?:n sie)?(?: \w+){0,5}?) (?:nicht|keine?[nmrs]?)\b",
    ],
    "nl": [r"\b(ik (?:wil|hoef)(?: \w+){0,6}?) (?:niet|geen)\b"],
    "ru": [r"\b(?:я |мне )?(?:больше )?не (хочу|надо|нужн[оаы]|нужен|(?!забудь)\w+(?:ай|яй|айте|яйте))\b"],
    "zh": [r"(?:我|请)?(?:不要(?!忘)|不想|不用|不需要|无需|(?<![特区分识性级类个告差])别(?![忘的人]))"],
    "ja": [r"([^、。！？\s]{1,40}?)(?:ないで(?!す)|たくない|はいらない|はいりません|は不要)"],
}
_OTHER_TRIGGER = r"não|\bnon\b|\bpas\b|plus|inutile|nicht|kein|niet|geen|не |[不别无]|ない|いりません"

_CLAUSE_END = (
    r"[,;:.!?](?:\s|$)|[\n，。！？、；]|\s[-–—]+\s|"
    r"\s(?:please(?= \w)|but|just|instead|rather|because|cause|since|so (?:i|can|"
    r"please)|"
    r"and (?:i|just|then|instead|please)|i(?:'d| would| only| just)? (?:want|need|like|said)|"
    r"sino|pero|solo|mais|juste|sondern|aber|nur|maar|mas|ma|а|но)\s"
)
_LEFTOVERS = r"\b(?:any ?more|any longer|at all|after all|mehr)\b"


def refusal_cues(only_english: bool) -> RefusalCues:
    trigger, patterns = _ENGLISH_TRIGGER, _ENGLISH
    if not only_english:
        others = [pattern for each in _OTHER_LANGUAGES.values() for pattern in each]
        trigger, patterns = f"{trigger}|{_OTHER_TRIGGER}", patterns | {f"no |{_OTHER_TRIGGER}": others}
    return RefusalCues(trigger, patterns, _CONTRASTS, _CLAUSE_END, _LEFTOVERS, REVERSALS)
