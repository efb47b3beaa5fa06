"""Turns a pretrained entailment model into a CrossEncoder, which runs without torch."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from meant.core.errors import ModelError
from meant.fitting.encoders.sentences import ordinary_sentences
from meant.neural.nli.deberta import precompute_positions
from meant.neural.onnx_export import Results, Sample, export_graph
from meant.runtime.nli.cross_encoder import CrossEncoder, PairTokenizer
from meant.runtime.storage.part import File
from meant.runtime.text.tokenizing import open_tokenizer

_LONGEST_WINDOW = 512
_TOPICS = ("money", "travel", "the weather", "a complaint", "Sports", "music", "a lost card", "Science")
_TEMPLATES = ("This example is {}.", "It is about {}.", "The writer asks for help with {}.")


class _Logits(torch.nn.Module):
    def __init__(self, network: Any, entailment: int, separator: int) -> None:
        super().__init__()
        self.network, self.entailment, self.separator = network, entailment, separator

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        inputs = {"input_ids": ids}
        if getattr(self.network.config, "type_vocab_size", 0) > 1:
            marks = (ids == self.separator).long()
            inputs["token_type_ids"] = (marks.cumsum(dim=1) > marks).long()
        return self.network(**inputs).logits[:, self.entailment]


def export_cross_encoder(name: str, folder: Path, entailment: int, most_error: float) -> CrossEncoder:
    """`entailment` is that class's index. int8 may move a logit by `most_error` of the logits' spread."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        network, loaded = AutoModelForSequenceClassification.from_pretrained(
            folder,
            dtype=torch.float32,
            attn_implementation="eager",
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := sorted(loaded["missing_keys"]):
            raise ValueError(f"it has no weights for {missing[0]}")
        tokenizer, longest = _tokenizer(folder, network.config)
        precompute_positions(network.eval(), longest)
        logits = _Logits(network, entailment, tokenizer.middle[-1])
        graph = export_graph(logits, _samples(tokenizer), ["logits"], partial(_agrees, most_error))
        return CrossEncoder(name, tokenizer, graph)
    except ModelError:
        raise
    except Exception as error:  # torch, transformers and the inference runtime share no narrower type
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(
            f"Could not prepare {name} ({cause:.200}). Choose another entailment model."
        ) from error


def _tokenizer(folder: Path, config: Any) -> tuple[PairTokenizer, int]:
    loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    file = File(".json", loaded.backend_tokenizer.to_str().encode())
    marked = open_tokenizer(file).encode("a", "b")
    first, second = ([at for at, part in enumerate(marked.sequence_ids) if part == side] for side in (0, 1))
    ids = marked.ids
    markers = ids[: first[0]], ids[first[-1] + 1 : second[0]], ids[second[-1] + 1 :]
    positions = getattr(config, "max_position_embeddings", _LONGEST_WINDOW)
    longest = min(loaded.model_max_length, positions, _LONGEST_WINDOW)
    return PairTokenizer(file, *markers, longest - sum(map(len, markers))), longest


def _samples(tokenizer: PairTokenizer) -> list[Sample]:
    sentences = ordinary_sentences()
    hypotheses = [template.format(topic) for topic in _TOPICS for template in _TEMPLATES]
    pairs = [(text, hypotheses[at % len(hypotheses)]) for at, text in enumerate(sentences)]
    pairs += [(text, text) for text in sentences[::6]]  # so that some pairs are entailed
    pairs.append((" ".join(sentences[:12]), hypotheses[0]))
    rows = []
    for text, hypothesis in pairs:
        claim = tokenizer.claim(hypothesis)
        rows.append(tokenizer.join(tokenizer.head(text, tokenizer.window - len(claim))[0], claim))
    return [{"ids": np.array([row] * (1 if at else 2), np.int64)} for at, row in enumerate(rows)]


def _agrees(most_error: float, found: Results, expected: Results) -> bool:
    ours, theirs = (np.concatenate([logits for (logits,) in results]) for results in (found, expected))
    return bool(np.sqrt(np.mean((ours - theirs) ** 2)) <= most_error * theirs.std())
