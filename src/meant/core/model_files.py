"""The files by which a model's folder is known."""

from pathlib import Path

MANIFEST = "meant.json"
ARRAYS = "arrays.safetensors"


def is_model_folder(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / ARRAYS).is_file()
