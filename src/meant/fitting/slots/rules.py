"""The parts of a tagger that are read off the examples: all but its scorer."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from meant.fitting.job import Job
from meant.fitting.slots.annotation import Annotation, Marked
from meant.fitting.slots.lexicon import fit_lexicon, fit_synonyms
from meant.fitting.slots.privacy import Vocabulary
from meant.runtime.slots.edges import Edges, joint_at
from meant.runtime.slots.replies import BareReplies
from meant.runtime.slots.tagger import SlotTagger
from meant.runtime.slots.value_features import ValueFeatures

_MAX_CUT_SHARE = 0.1
_MAX_ROWS = 1000
_LONGEST_ROW = 1000
_COMMON = 100  # a joint that fewer than one in so many of a slot's examples cut is a slip in annotating


def tagger_without_scorer(job: Job, annotation: Annotation, vocabulary: Vocabulary) -> SlotTagger:
    typed = [number for number, kind in enumerate(annotation.kinds) if kind]
    features = ValueFeatures(typed, annotation.locale) if typed else None
    return SlotTagger(
        annotation.tags,
        fit_lexicon(job, annotation, vocabulary),
        annotation.by_letter,
        layers=[],
        edges=Edges(
            _cuts(annotation),
            _whole_kinds(annotation.rows, annotation.kinds, features),
            _repeated(annotation),
        ),
        value_features=features,
        bare_replies=BareReplies(_reply_intents(annotation)),
        synonyms=fit_synonyms(annotation, vocabulary),
    )


def _cuts(annotation: Annotation) -> list[list[str]]:
    """For each label, the joints at which its examples start or end. A number may leave its unit: 5kg."""
    counts = [Counter[str | None]() for _ in annotation.kinds]
    for row in annotation.rows:
        for start, end, label, _ in row.marks:
            counts[label].update(joint_at(row.text, edge) for edge in (start, end))
    cuts = []
    for own, kind in zip(counts, annotation.kinds, strict=True):
        joints = {joint for joint, count in own.items() if joint and 2 * _COMMON * count >= own.total()}
        cuts.append(sorted(joints | {"suffix"} if kind == "number" else joints))
    return cuts


def _reply_intents(annotation: Annotation) -> list[int]:
    """The intents that have bare values of several slots."""
    types: dict[int, set[str]] = {}
    for row in annotation.rows:
        if row.is_bare and row.marks[0].end - row.marks[0].start == len(row.text):
            for intent in row.intents:
                types.setdefault(intent, set()).add(annotation.tags.labels[row.marks[0].label].value_type)
    return sorted(intent for intent, own in types.items() if len(own) > 1)


def _repeated(annotation: Annotation) -> list[bool]:
    """For each label, whether an example has two such slots with at most a word between them."""
    labels = {
        one.label
        for row in annotation.rows
        for one, other in pairwise(row.marks)
        if one.label == other.label and len(row.text[one.end : other.start].strip(", ").split()) < 2
    }
    return [label in labels for label in range(len(annotation.kinds))]


def _whole_kinds(
    rows: Sequence[Marked], kinds: Sequence[str | None], features: ValueFeatures | None
) -> list[list[str]]:
    """For each label of a kind: that kind and plain numbers, unless its examples hold parts of them."""
    touched, cut = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    typed = [row for row in rows if len(row.text) <= _LONGEST_ROW and any(kinds[m.label] for m in row.marks)]
    for row in sorted(typed, key=lambda row: row.text)[:: len(typed) // _MAX_ROWS + 1]:
        values = features.of_slots(row.text, row.marks, features.spans(row.text)) if features else []
        for mark, own in zip(row.marks, values, strict=True):
            for start, end, kind in own:
                touched[mark.label, kind] += 1
                cut[mark.label, kind] += start < mark.start or mark.end < end
    return [
        sorted(each for each in {kind, "number"} if cut[label, each] <= _MAX_CUT_SHARE * touched[label, each])
        if kind
        else []
        for label, kind in enumerate(kinds)
    ]
