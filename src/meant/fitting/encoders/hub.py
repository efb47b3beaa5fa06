"""Finds a pretrained model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from meant.core.errors import ModelError
from meant.core.progress import log

WEIGHTS = "model.safetensors"
_NEEDED = ("config.json", WEIGHTS)
_WANTED = (
    *_NEEDED,
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "*_Pooling/config.json",
)


def locate(source: str, also: Sequence[str] = ()) -> Path:
    """The folder of a hub id or a path. `also` names further files to fetch where the model has them."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = _cached(source, also) or _download(source, also)
    for name in _NEEDED:
        if not (folder / name).is_file():
            raise ModelError(
                f"The pretrained model {source} has no {name}. meant reads models saved by transformers or "
                "sentence-transformers, with safetensors weights."
            )
    return folder


def name_of(source: str, folder: Path) -> str:
    """What a saved model calls it, which is never a path of the machine that trained it."""
    return folder.resolve().name if Path(source).expanduser().is_dir() else source


def _cached(source: str, also: Sequence[str]) -> Path | None:
    """A snapshot that is whole needs no network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        found = [try_to_load_from_cache(source, name) for name in (*_NEEDED, *also)]
    except HFValidationError as error:
        raise ModelError(f"{source} is neither a folder nor a Hugging Face model id.") from error
    folder = Path(str(found[0])).parent
    # transformers fetches weights without the pooling files, so their absence shows nothing unless we asked.
    asked = (folder / "modules.json").is_file() or _receipt(folder).is_file()
    return folder if asked and all(isinstance(path, str) for path in found) else None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "meant"


def _receipt(snapshot: Path) -> Path:
    return cache_folder() / f"fetched-{snapshot.name}"


def _download(source: str, also: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    log.info("Downloading %s from Hugging Face. This happens once.", source)
    try:
        # The weights come last: once they are in the cache, so is everything else.
        folder = snapshot_download(source, allow_patterns=[*_WANTED, *also], ignore_patterns=[WEIGHTS])
        hf_hub_download(source, WEIGHTS)
    except Exception as error:  # the hub client passes on the errors of whichever HTTP library it uses
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(
            f"Could not download {source} from Hugging Face ({cause}). Check the name and the network, or "
            "copy the model to this machine and pass its folder as --encoder."
        ) from error
    with suppress(OSError):  # a cache that cannot be written only costs time
        cache_folder().mkdir(parents=True, exist_ok=True)
        _receipt(Path(folder)).touch()
    return Path(folder)
