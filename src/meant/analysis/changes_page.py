"""The comparison of two models, as one HTML file with no script that loads nothing from anywhere."""

from collections.abc import Iterable, Sequence
from datetime import date
from html import escape

from meant.analysis.changes import Change, Difference
from meant.analysis.evaluation import NULL_INTENT, Evaluation
from meant.analysis.gates import METRICS
from meant.core.text import counted, printable

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; --line: #8884; --good: light-dark(#0f766e, #5eead4);
  --bad: light-dark(#b91c1c, #fca5a5); }}
body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }}
h1 {{ font-size: 1.5rem; margin-bottom: 0; }}
h2 {{ font-size: 1.15rem; margin-top: 2rem; }}
.table {{ overflow-x: auto; }}
table {{ border-collapse: collapse; }}
th, td {{ border-bottom: 1px solid var(--line); padding: .3rem min(1.5rem, 2vw) .3rem 0; text-align: left;
  vertical-align: top; }}
td:first-child {{ min-width: 9rem; overflow-wrap: anywhere; }}
.figures :is(th, td):not(:first-child) {{ text-align: right; font-variant-numeric: tabular-nums; }}
.verdict {{ border-left: 4px solid; padding: .4rem .8rem; font-size: 1.1rem; }}
.better {{ color: var(--good); }}
.worse {{ color: var(--bad); }}
</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def render_changes(result: Evaluation, new_name: str, old_name: str, data: Sequence[str]) -> str:
    changes = result.against
    assert changes is not None
    source = f" of {', '.join(data)}" if data else ""
    figures = (
        (
            METRICS[name].title,
            f"{changes.old[name]:.1%}",
            f"{new:.1%}",
            f"{100 * (new - changes.old[name]):+.1f}",
        )
        for name, new in changes.new.items()
    )
    parts = [
        _tag("p", f"Evaluated on {counted(result.examples, 'row')}{source}, on {date.today().isoformat()}."),
        _tag("p", changes.reason, f"verdict {changes.verdict}"),
        *(
            _tag("p", f"Failed: {each}", "verdict worse")
            for each in result.failures
            if each != changes.reason
        ),
    ]
    if result.trained_on:
        parts.append(_tag("p", f"The new model was trained on {result.trained_on:,} of these rows."))
    parts.append(_table(("Figure", "Old", "New", "Points"), figures, "figures"))
    parts += _sections("intent", changes.intents)
    parts += _sections("slot", changes.slots) if changes.slots else []
    return _PAGE.format(title=_text(f"{new_name} against {old_name}"), body="\n".join(parts))


def _sections(noun: str, difference: Difference) -> list[str]:
    def rows(changes: Sequence[Change]) -> Iterable[Sequence[str]]:
        return (
            [each.text, *(name or NULL_INTENT for name in (each.expected, each.old, each.new))]
            for each in changes
        )

    parts = []
    if difference.shifts:
        shifts = (
            (each.name or NULL_INTENT, f"{each.rows:,}", f"{each.fixed:,}", f"{each.broken:,}")
            for each in difference.shifts
        )
        parts += [
            _tag("h2", f"By {noun}"),
            _table((noun.title(), "Rows", "Fixed", "Broken"), shifts, "figures"),
        ]
    for outcome, changes in (("broken", difference.broken), ("fixed", difference.fixed)):
        if changes:
            parts.append(_tag("h2", f"{noun.title()}s {outcome}: {counted(len(changes), 'row')}"))
            parts.append(_table(("Text", "Expected", "Old model", "New model"), rows(changes)))
    return parts


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], style: str = "") -> str:
    head = "".join(_tag("th", heading) for heading in headings)
    body = "\n".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"
    return f'<div class="table {style}">{table}</div>'


def _tag(name: str, text: str, style: str = "") -> str:
    classes = f' class="{style}"' if style else ""
    return f"<{name}{classes}>{_text(text)}</{name}>"


def _text(text: str) -> str:
    return escape(printable(text))
