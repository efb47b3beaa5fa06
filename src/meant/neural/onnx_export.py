"""From a torch network to an ONNX graph that is checked against it, in int8 where its answers allow."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch

from meant.core.arrays import Floats
from meant.core.errors import ModelError
from meant.fitting.encoders.rewriter import int8_forms
from meant.runtime.encoding.session import open_session
from meant.runtime.storage.part import File

Sample = Mapping[str, np.ndarray]
"""One batch of the network's inputs by name, in the order that its `forward` takes them."""
Results = list[list[Floats]]
"""For each sample, each of the network's outputs."""

_TOLERANCE = 2e-3


def export_graph(
    network: torch.nn.Module,
    samples: Sequence[Sample],
    outputs: Sequence[str],
    agrees: Callable[[Results, Results], bool] | None = None,
) -> File:
    """A graph for `open_session`. An input's axis is free if its size differs among `samples`.

    The first sample is traced, so none of its free axes should have size 1. With `agrees`, the graph is the
    smallest for which `agrees(its results, torch's results)` holds; without, it is fp32. Scales are fixed
    on `samples`, so no answer depends on its batch.
    """
    network = network.cpu().eval()
    expected = [_run_torch(network, sample) for sample in samples]
    exact = _trace(network, samples, outputs)
    for found, wanted in zip(_run_graph(exact, samples, outputs), expected, strict=True):
        for one, other in zip(found, wanted, strict=True):
            if one.shape != other.shape or not np.allclose(one, other, _TOLERANCE, _TOLERANCE):
                raise ModelError(
                    "This network gives other answers once it is exported to ONNX. Choose another model."
                )
    if agrees:
        for small in int8_forms(exact, samples):
            if agrees(_run_graph(small, samples, outputs), expected):
                return File(".onnx", small)
    return File(".onnx", exact)


def _run_torch(network: torch.nn.Module, sample: Sample) -> list[Floats]:
    with torch.no_grad():
        result = network(*map(torch.tensor, sample.values()))
    return [tensor.numpy() for tensor in (result if isinstance(result, tuple) else (result,))]


def _run_graph(graph: bytes, samples: Sequence[Sample], outputs: Sequence[str]) -> Results:
    session = open_session(graph)
    return [session.run(list(outputs), dict(sample)) for sample in samples]


def _trace(network: torch.nn.Module, samples: Sequence[Sample], outputs: Sequence[str]) -> bytes:
    free = {
        name: {
            axis: f"{name}_{axis}"
            for axis, size in enumerate(first.shape)
            if any(sample[name].shape[axis] != size for sample in samples)
        }
        for name, first in samples[0].items()
    }
    written = io.BytesIO()
    # The tracer warns of every branch that it fixes; the check on other shapes shows whether one mattered.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network,
            tuple(map(torch.tensor, samples[0].values())),
            written,  # type: ignore[arg-type]
            input_names=list(free),
            output_names=outputs,
            dynamic_axes=free,
            opset_version=17,
            dynamo=False,  # the other exporter takes several times as long, and needs onnxscript
        )
    return written.getvalue()
