"""How a pretrained encoder expects to be used: its tokenizer, prefix, window and pooling."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import read_json
from meant.fitting.encoders.hub import name_of
from meant.runtime.encoding.encoder import Pooling
from meant.runtime.storage.part import File
from meant.runtime.text.tokenizing import open_tokenizer

_LONGEST_WINDOW = 512  # attention is quadratic in it
_POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
}


@dataclass
class Conventions:
    name: str
    tokenizer_file: File
    opening: list[int]
    closing: list[int]
    max_tokens: int
    pooling: Pooling


def read_conventions(source: str, folder: Path) -> Conventions:
    name = name_of(source, folder)
    settings = read_json(folder / "sentence_bert_config.json")
    tokenizer_settings = read_json(folder / "tokenizer_config.json")
    tokenizer_file = _tokenizer(folder, tokenizer_settings, source)
    tokenizer = open_tokenizer(tokenizer_file)
    marked = tokenizer.encode("a")
    own = [position for position, sequence in enumerate(marked.sequence_ids) if sequence is not None]
    prefix = tokenizer.encode(_prefix(name, folder).strip(), add_special_tokens=False).ids
    longest = settings.get("max_seq_length") or tokenizer_settings.get("model_max_length") or _LONGEST_WINDOW
    return Conventions(
        name=name,
        tokenizer_file=tokenizer_file,
        opening=marked.ids[: own[0]] + prefix,
        closing=marked.ids[own[-1] + 1 :],
        max_tokens=int(min(longest, _LONGEST_WINDOW)),
        pooling=_pooling(folder, source),
    )


def _tokenizer(folder: Path, settings: dict[str, Any], source: str) -> File:
    if (folder / "tokenizer.json").is_file():
        return File(".json", (folder / "tokenizer.json").read_bytes())
    if (folder / "vocab.txt").is_file():
        from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

        lowercase = settings.get("do_lower_case", True)
        return File(
            ".json", BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase).to_str().encode()
        )
    raise ModelError(
        f"The encoder {source} has no tokenizer.json. Load it in transformers and call save_pretrained "
        "on its tokenizer to write one."
    )


def _prefix(name: str, folder: Path) -> str:
    settings = read_json(folder / "config_sentence_transformers.json")
    prompts = {key.lower(): prompt for key, prompt in (settings.get("prompts") or {}).items()}
    declared = prompts.get("classification") or prompts.get(
        (settings.get("default_prompt_name") or "").lower()
    )
    # E5 models ask for this prefix in their model cards only.
    return declared or ("query: " if re.search(r"(^|[/_-])e5([_-]|$)", name.lower()) else "")


def _pooling(folder: Path, source: str) -> Pooling:
    modules = read_json(folder / "modules.json")
    paths = [module["path"] for module in modules if module["type"].endswith(".Pooling")]
    settings = read_json(folder / (paths[0] if paths else "1_Pooling") / "config.json")
    flagged = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "_mode_" in key and on]
    modes = settings.get("pooling_mode") or flagged or "mean"
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in _POOLINGS:
        raise ModelError(f"The encoder {source} pools by {mode}. meant pools by mean, cls or max.")
    return _POOLINGS[mode]
