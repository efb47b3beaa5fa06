"""How a pretrained encoder expects to be used, read as sentence-transformers reads it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from meant.core.errors import ModelError
from meant.fitting.encoders.checkpoint import read_json
from meant.fitting.encoders.hub import name_of
from meant.fitting.encoders.modules import read_modules
from meant.runtime.encoding.encoder import Pooling
from meant.runtime.encoding.projection import Projection
from meant.runtime.storage.part import File
from meant.runtime.text.tokenizing import open_tokenizer

Json = dict[str, Any]

_LONGEST_WINDOW = 512  # attention is quadratic in it
_E5 = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")
_PLAIN_TOKENIZERS = ("PreTrainedTokenizerFast", "TokenizersBackend")  # they take tokenizer.json as it is
_BERT_OPTIONS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


@dataclass
class Conventions:
    name: str
    tokenizer_file: File
    opening: list[int]
    closing: list[int]
    max_tokens: int
    pooling: Pooling
    first_pooled: int
    projections: list[Projection]


def read_conventions(source: str, folder: Path) -> Conventions:
    name = name_of(source, folder)
    settings = read_json(folder / "sentence_bert_config.json")
    tokenizer_settings = read_json(folder / "tokenizer_config.json")
    modules, prompt = read_modules(folder, source), _prompt(name, folder)
    steps = _read_tokenizer(folder, source)
    _apply_bert_options(steps, tokenizer_settings)
    if settings.get("do_lower_case"):
        _lower_case_first(steps)

    tokenizer = open_tokenizer(_to_file(steps))
    marked = tokenizer.encode("a")
    own = [position for position, sequence in enumerate(marked.sequence_ids) if sequence is not None]
    start, closing = marked.ids[: own[0]], marked.ids[own[-1] + 1 :]
    first_pooled = len(tokenizer.encode(prompt)) - 1 if prompt and not modules.pools_prompt else 0
    if not (byte_levels := _find("ByteLevel", [steps["pre_tokenizer"], steps["post_processor"]])):
        prompt = prompt.rstrip()
    elif prompt.endswith(" "):  # byte-level BPE takes a space as the start of the next word
        prompt = prompt[:-1]
        for step in byte_levels:
            step["add_prefix_space"] = True
    longest = settings.get("max_seq_length") or tokenizer_settings.get("model_max_length") or _LONGEST_WINDOW
    return Conventions(
        name=name,
        tokenizer_file=_to_file(steps),
        opening=start + tokenizer.encode(prompt, add_special_tokens=False).ids,
        closing=closing,
        max_tokens=int(min(longest, _LONGEST_WINDOW)),
        pooling=modules.pooling,
        first_pooled=first_pooled,
        projections=modules.projections,
    )


def _read_tokenizer(folder: Path, source: str) -> Json:
    if (folder / "tokenizer.json").is_file():
        return read_json(folder / "tokenizer.json")
    if (folder / "vocab.txt").is_file():
        from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

        return json.loads(BertWordPieceTokenizer(str(folder / "vocab.txt")).to_str())
    raise ModelError(
        f"The encoder {source} has no tokenizer.json. Load it in transformers and call save_pretrained "
        "on its tokenizer to write one."
    )


def _apply_bert_options(steps: Json, settings: Json) -> None:
    """In transformers, the options in tokenizer_config.json count before those in tokenizer.json."""
    if settings.get("tokenizer_class") not in _PLAIN_TOKENIZERS:
        for normalizer in _find("BertNormalizer", steps["normalizer"]):
            normalizer.update(
                {own: settings[name] for name, own in _BERT_OPTIONS.items() if name in settings}
            )


def _lower_case_first(steps: Json) -> None:
    normalizer, lower = steps["normalizer"], {"type": "Lowercase"}
    is_lowering = normalizer and normalizer.get("lowercase")
    if not is_lowering and not _find("Lowercase", normalizer):
        steps["normalizer"] = (
            {"type": "Sequence", "normalizers": [lower, normalizer]} if normalizer else lower
        )


def _find(kind: str, steps: Any) -> list[Json]:
    """The steps of one type in a part of tokenizer.json, where they may be nested in sequences."""
    if isinstance(steps, dict):
        return [steps] if steps.get("type") == kind else _find(kind, list(steps.values()))
    return [found for step in steps for found in _find(kind, step)] if isinstance(steps, list) else []


def _to_file(steps: Json) -> File:
    return File(".json", json.dumps(steps, ensure_ascii=False, separators=(",", ":")).encode())


def _prompt(name: str, folder: Path) -> str:
    settings = read_json(folder / "config_sentence_transformers.json")
    prompts = {key.lower(): prompt for key, prompt in (settings.get("prompts") or {}).items()}
    declared = prompts.get("classification") or prompts.get(
        (settings.get("default_prompt_name") or "").lower()
    )
    # The original E5 models ask for this prompt in their model cards only.
    return declared or ("query: " if _E5.fullmatch(name) else "")
