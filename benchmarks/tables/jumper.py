"""The tables of docs/how-it-works/jumper.md."""

from benchmarks.common import recorded
from benchmarks.tables import percent, table


def news_and_reviews() -> str:
    rows = []
    for key, run in recorded("jumper").items():
        name, variant = key.split(" ")
        setting, _, value = variant.partition("=")
        readers = {"default": "Jumper", "read-all": "reading all", "prefix": f"first {value} words"}
        shares = (percent(run.get(each), 0) for each in ("words", "pieces"))
        accuracy, none = percent(run["accuracy"]), percent(run.get("none"))
        rows.append([name, readers.get(setting, f"`{variant}`"), accuracy, none, *shares, run["seeds"]])
    return table(["Set", "Reader", "Accuracy", "No jump", "Words read", "Pieces read", "Seeds"], rows, 2)


def simulation() -> str:
    rows = []
    for chance in ("0.98", "0.95"):
        run = recorded("simulation")[f"going on {chance}"]
        accuracies = (percent(run[each]) for each in ("optimum", "rule_accuracy", "accuracy"))
        shares = (percent(run[each], 0) for each in ("best_step", "top_word_is_cue"))
        rows.append([chance, round(run["best_lead"]), *accuracies, *shares])
    rule = ["Best margin", "Best rule, expected", "Best rule, these texts"]
    ours = ["Jumper", "Stops where the rule does", "Top word is a cue"]
    return table(["Chance of going on", *rule, *ours], rows, text_columns=0)
