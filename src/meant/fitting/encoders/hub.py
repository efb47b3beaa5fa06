"""Finds a pretrained model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import os
from contextlib import suppress
from pathlib import Path

from meant.core.errors import ModelError
from meant.core.progress import log
from meant.fitting.encoders.checkpoint import read_json

WEIGHTS = "model.safetensors"
REVISIONS = {
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The commits of the default models that meant was measured on. Any other model is taken from `main`."""

_NEEDED = ("config.json", WEIGHTS)
_BESIDE_WEIGHTS = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "*_Pooling/config.json",
    "*_Dense/config.json",
    f"*_Dense/{WEIGHTS}",
]


def locate(source: str) -> Path:
    """The folder of a hub id or a path."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = _snapshot(source)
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


def modules_of(folder: Path) -> list[tuple[str, Path]]:
    """The class and the folder of each module of a sentence-transformers model, in the order they run."""
    modules = read_json(folder / "modules.json")
    return [(module["type"].rpartition(".")[2], folder / module["path"]) for module in modules]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "meant"


def _snapshot(source: str) -> Path:
    """A mirror, or a cache that was filled for use offline, may hold nothing but `main`."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read at import
    pinned = REVISIONS.get(source)
    if pinned:
        with suppress(ModelError):
            return _cached(source, pinned) or _download(source, pinned)
    folder = _cached(source, "main") or _download(source, "main", announce=not pinned)
    if pinned and folder.name != pinned:
        log.warning(
            "Could not get commit %.7s of %s, which meant was measured on. Using %.7s, from its main branch.",
            pinned,
            source,
            folder.name,
        )
    return folder


def _cached(source: str, revision: str) -> Path | None:
    """A snapshot that is whole needs no network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        found = [try_to_load_from_cache(source, name, revision=revision) for name in _NEEDED]
    except HFValidationError as error:
        raise ModelError(f"{source} is neither a folder nor a Hugging Face model id.") from error
    if not all(isinstance(path, str) for path in found):
        return None
    folder = Path(str(found[0])).parent
    if any(kind == "Dense" and not place.is_dir() for kind, place in modules_of(folder)):
        return None
    # transformers fetches weights without the pooling files, so their absence shows nothing unless we asked.
    return folder if (folder / "modules.json").is_file() or _receipt(folder).is_file() else None


def _receipt(snapshot: Path) -> Path:
    return cache_folder() / f"fetched-{snapshot.name}"


def _download(source: str, revision: str, announce: bool = True) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    if announce:
        log.info("Downloading %s from Hugging Face. This happens once.", source)
    try:
        folder = Path(snapshot_download(source, revision=revision, allow_patterns=_BESIDE_WEIGHTS))
        # The weights come last, from the same commit: once they are in the cache, so is everything else.
        with suppress(RemoteEntryNotFoundError):  # `locate` says what the model lacks
            hf_hub_download(source, WEIGHTS, revision=folder.name)
    except Exception as error:  # the hub client passes on the errors of whichever HTTP library it uses
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(
            f"Could not download {source} from Hugging Face ({cause}). Check the name and the network, or "
            "copy the model to this machine and pass its folder as --encoder."
        ) from error
    with suppress(OSError):  # a cache that cannot be written only costs time
        cache_folder().mkdir(parents=True, exist_ok=True)
        _receipt(folder).touch()
    return folder
