import meant
from meant.cli import options
from meant.cli.display import print_table, to_json


def methods(as_json: options.AsJson = False) -> None:
    """List the training methods and their settings."""
    table = meant.list_methods()
    if as_json:
        print(to_json(table))
        return
    print_table(
        ("Method", "What it is", "Abilities", "Needs", "Settings"),
        (
            (
                method["name"],
                method["summary"],
                ", ".join(method["abilities"]),
                (method["extra"] or "core") + ("" if method["installed"] else " (not installed)"),
                " ".join(f"{name}={value}" for name, value in method["settings"].items()),
            )
            for method in table
        ),
        text_columns=5,
    )
