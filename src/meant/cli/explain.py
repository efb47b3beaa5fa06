from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import meant
from meant.cli import options
from meant.cli.display import print_table, to_json
from meant.core.dataset import OUT_OF_SCOPE
from meant.core.progress import log
from meant.core.text import printable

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
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    language: options.Language = None,
) -> None:
    """Show the words and the examples behind an answer."""
    from meant.analysis.explanation import is_remote
    from meant.analysis.views import found_intents
    from meant.data.cells import intent_cell

    loaded = meant.load(model, reject=reject, endpoint=endpoint)
    if is_remote(loaded):
        log.warning("Words are not weighed for an llm model: each would cost a call to its endpoint.")
    result = meant.explain(
        loaded, text, data=data or None, text_column=text_column, label_column=label_column, language=language
    )
    if as_json:
        print(to_json(result.to_dict()))
        return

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
    if len(prediction.ranking) > 1:
        lines.append(
            "Next: " + ", ".join(f"{each.intent} {each.confidence:.2f}" for each in prediction.ranking[1:])
        )
    print("\n".join(map(printable, lines)), end="\n\n")

    words = [word for word in result.words if word.weight > 0][:_SUPPORTING]
    words += [word for word in result.words if word.weight < 0][-_OPPOSING:]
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
    if result.nearest:
        print_table(
            ("Nearest examples", "Intent", "Similarity"),
            (
                (each.text[:_LONGEST_TEXT], intent_cell(each.intent), f"{each.similarity:.2f}")
                for each in result.nearest
            ),
            text_columns=2,
        )
