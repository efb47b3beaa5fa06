from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.display import print_table, to_json
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.progress import log
from meant.core.read_options import ReadOptions
from meant.core.text import printable

if TYPE_CHECKING:
    from meant.analysis.explanation import Explanation, Influence
    from meant.analysis.neighbours import Neighbour

_SUPPORTING = 7
_OPPOSING = 3
_BAR = 16
_LONGEST_TEXT = 100


def explain(
    model: options.ModelFolder,
    text: Annotated[str, Argument(metavar="TEXT", help="The text whose answer to explain.")],
    data: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Examples, of which the nearest are shown.")
    ] = None,
    as_json: options.AsJson = False,
    reject: options.Reject = None,
    endpoint: options.Endpoint = None,
    **reading: Unpack[ReadOptions],
) -> None:
    """Show the words and the examples behind an answer."""
    loaded = meant.load(model, reject=reject, endpoint=endpoint)
    if loaded.predictor.remote:
        log.warning("Words are not weighed for an llm model: each would cost a call to its endpoint.")
    result = meant.explain(loaded, text, data=data or None, **reading)
    if as_json:
        print(to_json(result.to_dict()))
        return
    print("\n".join(map(printable, _verdict(result))), end="\n\n")
    _print_words(result.words)
    _print_nearest(result.nearest)


def _verdict(result: "Explanation") -> list[str]:
    from meant.analysis.evaluation import found_intents

    prediction, closest = result.prediction, result.closest
    if prediction.intent is not None:
        lines = [f"{' + '.join(found_intents(prediction))}, with confidence {prediction.confidence:.2f}."]
    elif closest:
        lines = [f"{OUT_OF_SCOPE}. The closest intent is {closest.intent}, at {closest.confidence:.2f}."]
        limit = f"under {closest.answered_below:g}" if closest.answered_below else "0"
        lines.append(f"It would be the answer with --reject {limit}.")
    else:
        lines = [f"{OUT_OF_SCOPE}."]
    lines += [f"{question}: {value}" for question, value in (prediction.labels or {}).items()]
    lines += result.notes
    lines += [f'"{match.text}" matches {match.entity}. {match.reason}' for match in result.matches]
    if len(prediction.ranking) > 1:
        lines.append(
            "Next: " + ", ".join(f"{each.intent} {each.confidence:.2f}" for each in prediction.ranking[1:])
        )
    return lines


def _print_words(weighed: Sequence["Influence"]) -> None:
    words = [word for word in weighed if word.weight > 0][:_SUPPORTING]
    words += [word for word in weighed if word.weight < 0][-_OPPOSING:]
    if words:
        unit = max(abs(word.weight) for word in words) / _BAR
        print_table(
            ("Word", "For (+) or against (-)", "Weight"),
            (
                (
                    word.text[:_LONGEST_TEXT],
                    "+-"[word.weight < 0] * round(abs(word.weight) / unit),
                    f"{word.weight:+.2f}",
                )
                for word in words
            ),
            text_columns=2,
        )


def _print_nearest(nearest: Sequence["Neighbour"]) -> None:
    from meant.data.cells import intent_cell

    if nearest:
        print_table(
            ("Nearest examples", "Intent", "Similarity"),
            (
                (each.text[:_LONGEST_TEXT], intent_cell(each.intent), f"{each.similarity:.2f}")
                for each in nearest
            ),
            text_columns=2,
        )
