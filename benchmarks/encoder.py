"""The encoder's int8 operations a second, beside the most that a large int8 product reaches on all cores.

A multiplication and an addition count as two. Only the linear layers are counted, which are the part in
int8; the time is that of the whole encoder, from token ids to vectors.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnx

from benchmarks.common import examples, parser, record
from benchmarks.openvino_int8 import openvino
from meant.core.text import canonical
from meant.fitting.encoders import ENGLISH, load_encoder
from meant.runtime.encoding.session import cores, on_all_cores, open_session

_SHAPES = ((512, 384, 1536), (512, 1024, 512), (1024, 1024, 1024), (2048, 2048, 2048))
_OPERATIONS_A_TURN = 5e10  # for each core

Product = Callable[[], Any]


def _onnx_runtime(inputs: np.ndarray, weights: np.ndarray) -> Product:
    describe, kinds = onnx.helper.make_tensor_value_info, onnx.TensorProto
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "product",
        [describe("a", kinds.UINT8, inputs.shape)],
        [describe("c", kinds.INT32, None)],
        [onnx.numpy_helper.from_array(weights, "b")],
    )
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=8)
    return partial(open_session(model.SerializeToString()).run, None, {"a": inputs})


def _torch(inputs: np.ndarray, weights: np.ndarray) -> Product:
    import torch

    torch.set_num_threads(1)
    result = torch.empty((len(inputs), weights.shape[1]), dtype=torch.int32)
    return partial(
        torch._int_mm, torch.from_numpy(inputs.view(np.int8)), torch.from_numpy(weights), out=result
    )


def _openvino(inputs: np.ndarray, weights: np.ndarray) -> Product:
    """It takes an int8 product as a float one between scaled integers."""
    ops = openvino.opset13
    source = ops.parameter(inputs.shape, np.uint8)
    scaled = [
        ops.multiply(ops.convert(each, "f32"), np.float32(0.01)) for each in (source, ops.constant(weights))
    ]
    graph = openvino.Model([ops.matmul(*scaled, False, False)], [source])
    settings = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "PERF_COUNT": True}
    request = openvino.Core().compile_model(graph, "CPU", settings).create_infer_request()
    product = partial(request.infer, inputs, share_inputs=True, share_outputs=True)
    product()
    if not any(step.exec_type.lower().endswith("i8") for step in request.profiling_info):
        raise SystemExit("OpenVINO did not run the product in int8.")
    return product


def _repeated(count: int, product: Product) -> None:
    for _ in range(count):
        product()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--set", default="banking77")
    arguments.add_argument("--encoder", default=ENGLISH)
    arguments.add_argument("--rounds", type=int, default=5)
    options = arguments.parse_args()
    encoder = load_encoder(options.encoder)
    sequences = encoder.tokenize([canonical(row.text) for row in examples(options.data, options.set, "test")])
    tokens = sum(len(encoder.opening + sequence + encoder.closing) for sequence in sequences)
    constants = onnx.load_from_string(encoder.graph.data).graph.initializer
    weights = sum(
        math.prod(each.dims) for each in constants if each.data_type == each.INT8 and len(each.dims) == 2
    )

    jobs = {("encoder", ()): (2 * weights * tokens, partial(encoder.encode, sequences))}
    draw = np.random.default_rng(0)
    for library, make in (("ONNX Runtime", _onnx_runtime), ("PyTorch", _torch), ("OpenVINO", _openvino)):
        for shape in _SHAPES:
            factors = draw.integers(0, 128, shape[:2], np.uint8), draw.integers(-64, 64, shape[1:], np.int8)
            count = math.ceil(_OPERATIONS_A_TURN / (2 * math.prod(shape)))
            work = partial(on_all_cores, partial(_repeated, count), [make(*factors) for _ in range(cores())])
            jobs[library, shape] = 2 * math.prod(shape) * count * cores(), work

    best: dict[str, float] = {}
    for _ in range(options.rounds):
        for (name, _shape), (operations, work) in jobs.items():
            started = time.perf_counter()
            work()
            best[name] = max(best.get(name, 0), operations / (time.perf_counter() - started))
    ours = best.pop("encoder")
    figures = {
        "cores": cores(),
        "texts a second": round(ours / (2 * weights * tokens) * len(sequences)),
        "tokens a text": tokens / len(sequences),
        "encoder GOPS": round(ours / 1e9),
        **{f"{library} peak GOPS": round(rate / 1e9) for library, rate in best.items()},
        "share of peak": ours / max(best.values()),
    }
    record("encoder", f"{options.set} {encoder.name}", figures)


if __name__ == "__main__":
    main()
