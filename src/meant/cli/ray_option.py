"""`--ray [ADDRESS]`. Typer has no option with an optional value, so a bare one is given its default."""

import re
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from meant.bulk import LOCAL_RAY
from meant.core.model_files import MANIFEST

_ADDRESS = re.compile(rf"auto|{LOCAL_RAY}|\w+://.*|[\w.\[][\w.:\[\]-]*:\d+")


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        spelled = [
            f"--ray={LOCAL_RAY}" if word == "--ray" and not _is_address(following) else word
            for word, following in zip(args[:end], [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, spelled + args[end:])


def _is_address(word: str) -> bool:
    """A model may be named `auto` or `bot:2`."""
    return bool(_ADDRESS.fullmatch(word)) and not Path(word, MANIFEST).is_file()
