"""The `meant` command."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from meant.cli.options import with_read_options
from meant.core.errors import MeantError
from meant.core.progress import log
from meant.core.text import printable

COMMANDS = (
    "train",
    "predict",
    "parse",
    "evaluate",
    "review",
    "discover",
    "check",
    "convert",
    "compare",
    "explain",
    "serve",
    "methods",
)
"""Each is a module here, with a function of the same name."""


def main() -> None:
    arguments = sys.argv[1:]
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    # Ending by an exception lets a half-written output be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        build_app(arguments)(arguments, prog_name="meant")
    except MeantError as error:
        _fail(str(error))
    except MemoryError:
        _fail("This machine ran out of memory. Use less data, or a smaller encoder.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails again
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")


def build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    # Only the command that was asked for is imported, so that it starts sooner.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module = import_module(f"meant.cli.{name}")
        app.command(cls=getattr(module, "Command", None))(with_read_options(getattr(module, name)))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"meant {version('meant')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train a small local model that gives a text's intent and slots, or says that it is out of scope."""


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("Warning: " if record.levelno >= logging.WARNING else "") + printable(record.getMessage())


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
