"""A sentence encoder tuned by hand for OpenVINO: static int8, no padding, and no mask."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # importing either OpenVINO or NNCF would send an event

import openvino

_TOKENS_A_BATCH = 512
_MOST_TOKENS = 256
_CALIBRATION_TEXTS = 300


def quantize(source: Path, texts: list[str], folder: Path) -> None:
    """Writes what `Int8Encoder` reads. `texts` set the scales."""
    import nncf
    import torch
    from transformers import AutoModel

    class Pooled(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = AutoModel.from_pretrained(source)

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            states = self.bert.encoder(self.bert.embeddings(ids)).last_hidden_state
            return torch.nn.functional.normalize(states.mean(dim=1))

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokenizer.save(str(folder / "tokenizer.json"))
    sample = [
        np.array([tokenizer.encode(text).ids]) for text in texts[:: len(texts) // _CALIBRATION_TEXTS + 1]
    ]
    model = openvino.convert_model(Pooled().eval(), example_input=torch.tensor(sample[0]), input=[-1, -1])
    model = nncf.quantize(
        model,
        nncf.Dataset(sample),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(sample),
        # Attention is a small share of the work, and runs as one fused kernel in floats.
        ignored_scope=nncf.IgnoredScope(types=["ScaledDotProductAttention"]),
    )
    openvino.save_model(model, folder / "encoder.xml", compress_to_fp16=False)


class Int8Encoder:
    def __init__(self, folder: Path, streams: int, threads: int, fixed_shapes: bool) -> None:
        """`threads` are shared among the `streams`.

        A change of shape costs more than a short text does. With `fixed_shapes`, a lone text gets a model
        compiled for its length, at a price in memory and in the first answer of each length.
        """
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        core = openvino.Core()
        core.set_property("CPU", {"NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": threads})
        graph = core.read_model(folder / "encoder.xml")
        self.width = graph.output().partial_shape[1].get_length()
        model = core.compile_model(graph, "CPU")
        self.queue = openvino.AsyncInferQueue(model, 2 * streams)  # so that no stream waits for Python
        self.queue.set_callback(_store)
        of_any_length = model.create_infer_request()

        @cache
        def request(length: int) -> Any:
            if not fixed_shapes:
                return of_any_length
            fixed = graph.clone()
            fixed.reshape([1, length])
            return core.compile_model(fixed, "CPU").create_infer_request()

        self.request = request

    def __call__(self, texts: list[str]) -> np.ndarray:
        if len(texts) == 1:
            ids = self.tokenizer.encode(texts[0]).ids
            return self.request(len(ids)).infer(np.array([ids]), share_inputs=True)[0]
        sequences = [tokens.ids for tokens in self.tokenizer.encode_batch_fast(texts)]
        vectors = np.empty((len(texts), self.width), np.float32)
        for rows in _of_equal_length(sequences):
            self.queue.start_async(np.array([sequences[row] for row in rows]), (vectors, rows))
        self.queue.wait_all()
        return vectors


def _store(request: Any, place: tuple[np.ndarray, list[int]]) -> None:
    vectors, rows = place
    vectors[rows] = request.get_output_tensor().data


def _of_equal_length(sequences: list[list[int]]) -> Iterator[list[int]]:
    lengths = np.array([len(sequence) for sequence in sequences])
    for length in np.unique(lengths)[::-1]:
        rows, size = np.flatnonzero(lengths == length).tolist(), _TOKENS_A_BATCH // length
        yield from (rows[start : start + size] for start in range(0, len(rows), size))
