"""Predictions of every shape."""

from hypothesis import strategies as st

from meant.core.prediction import Correction, Evidence, Prediction, Ranked, Slot, SubRequest, Word

_WORDS = [Word(0, 2, "hi", 1.0)]
_SLOT = Slot("to", 0, 2, "hi", "Hi", 0.5, "city", "goal", "1", {"kind": "money", "value": 40, "unit": None})
FULL = Prediction(
    "hi",
    "a",
    0.5,
    [Ranked("a", 0.5)],
    [_SLOT],
    intents=["a"],
    labels={"mood": None},
    read=2,
    evidence=Evidence(0, 2, _WORDS, {"mood": Evidence(0, 1, _WORDS)}),
    negated=["b"],
    corrections=[Correction(0, 2, "hi", "hey")],
    requests=[SubRequest(0, 2, "a", 0.5, [_SLOT], ["b"])],
    model="0123",
)
"""Every member is set."""

ANY_TEXT = st.text(st.characters() | st.sampled_from('\ud800\x7f\x85\u2028"\\'), max_size=6)
SHARE = st.floats(0, 1)
_PLAIN = {
    "text": ANY_TEXT,
    "intent": st.none() | ANY_TEXT,
    "confidence": SHARE,
    "ranking": st.lists(st.builds(Ranked, ANY_TEXT, SHARE), max_size=3),
}


@st.composite
def _predictions(draw):
    prediction = Prediction(**draw(st.fixed_dictionaries(_PLAIN)), slots=[])
    others = st.sampled_from([name for name in Prediction.__slots__ if name not in _PLAIN])
    for name in draw(st.sets(others, max_size=2)):
        setattr(prediction, name, getattr(FULL, name))
    return prediction


PREDICTIONS = _predictions()
