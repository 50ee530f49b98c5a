"""Builds the ONNX graph that runs the downloaded encoder's weights.

The publisher's graph rounds values to eight bits by the range that it finds in each batch, so a
line's vector depends on the others. One line at a time avoids that, at twice the cost. This graph
is the same six-layer BERT with fixed ranges, measured on chat. It holds no weights, only their
places in the downloaded file.
"""

import random
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from unbraid.encoder import Pieces, load_tokenizer, start_session
from unbraid.encoder.files import TOKENIZER, WEIGHTS, from_hub
from unbraid.evaluation.corpus import LabelledLog
from unbraid.model import SPOKEN
from unbraid.models import Arrays

_LAYERS, _HEADS = 6, 12
_LINES_MEASURED = 2000
_PERCENT_UNCLIPPED = 90
"""A range holds all the values of so many lines. A wider one would round them all more coarsely."""
_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""


class _Rounding(NamedTuple):
    """How floats are written as bytes."""

    scale: np.float32
    zero: np.uint8


def train(logs: Sequence[LabelledLog], seed: int) -> Arrays:
    file = from_hub(WEIGHTS, download=True).read_bytes()
    pieces_of = load_tokenizer(from_hub(TOKENIZER, download=True))
    texts = [line.text for log in logs for line in log.lines if line.kind in SPOKEN]
    sample = [pieces_of(text) for text in random.Random(seed).choices(texts, k=_LINES_MEASURED)]
    graph = _Bert(file, _roundings(file, sample)).model().SerializeToString()
    return {
        "graph": np.frombuffer(graph, np.uint8),
        "weights_sha256": np.array(sha256(file).hexdigest()),
    }


def _roundings(file: bytes, sample: Sequence[Pieces]) -> Iterator[_Rounding]:
    """One for each place at which the publisher's graph rounds, from the ranges that it finds."""
    model = onnx.load_from_string(file)
    places = [node.output for node in model.graph.node if node.op_type == "DynamicQuantizeLinear"]
    watched = [name for _, scale, zero in places for name in (scale, zero)]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in watched)
    session = start_session(model.SerializeToString())
    found = []
    for pieces in sample:
        ids = np.array([pieces], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        found.append(session.run(watched, inputs))
    for scales, zeros in np.array(found).T.reshape(len(places), 2, -1):
        ranges = scales * zeros, scales * (255 - zeros)
        below, above = np.percentile(ranges, _PERCENT_UNCLIPPED, axis=1)
        scale = (below + above) / 255
        yield _Rounding(np.float32(scale), np.uint8(round(below / scale)))


class _Bert:
    """Writes the graph. Each method adds its nodes, and returns the name of their result."""

    def __init__(self, file: bytes, roundings: Iterator[_Rounding]) -> None:
        self._file, self._roundings = file, roundings
        theirs = onnx.load_from_string(file).graph
        self._arrays = {each.name: numpy_helper.to_array(each) for each in theirs.initializer}
        # Their matrices have numbers for names, so each is found by the node that uses it.
        self._matrices = {
            node.name.strip("/").removesuffix("/MatMul_quant").replace("/", "."): node.input[1]
            for node in theirs.node
            if node.op_type == "MatMulInteger"
        }
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        """From `pieces` by [text, piece], to the vectors by [text, 1, part]."""
        values = self._embedded("pieces")
        for number in range(_LAYERS):
            layer = f"encoder.layer.{number}"
            values = self._attended(layer, values)
            if number == _LAYERS - 1:
                # The publisher takes the mean at the very end. This is a tenth less work.
                values = self._node("ReduceMean", values, np.array([1]))
            values = self._fed_forward(layer, values)
        inputs = [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["texts", "pieces"])]
        outputs = [helper.make_tensor_value_info(values, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 23), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=11)

    def _embedded(self, pieces: str) -> str:
        def rows(kind: str, numbers: Any) -> str:
            name = f"embeddings.{kind}_embeddings.weight"
            found = self._node("Gather", self._weights(f"{name}_quantized"), numbers)
            rounding = self._arrays[f"{name}_scale"], self._arrays[f"{name}_zero_point"]
            return self._node("DequantizeLinear", found, *rounding)

        length = self._node("Gather", self._node("Shape", pieces), np.int64(1))
        positions = rows("position", self._node("Range", np.int64(0), length, np.int64(1)))
        words = self._node("Add", rows("word", pieces), rows("token_type", np.int64(0)))
        return self._normalised("embeddings", words, positions)

    def _attended(self, name: str, values: str) -> str:
        roles = (f"{name}.attention.self.{role}" for role in ("query", "key", "value"))
        asked = self._dense(values, *roles)
        heard = self._node("Attention", *asked, q_num_heads=_HEADS, kv_num_heads=_HEADS)
        [heard] = self._dense(heard, f"{name}.attention.output.dense")
        return self._normalised(f"{name}.attention.output", heard, values)

    def _fed_forward(self, name: str, values: str) -> str:
        [wide] = self._dense(values, f"{name}.intermediate.dense")
        [change] = self._dense(self._node("Gelu", wide), f"{name}.output.dense")
        return self._normalised(f"{name}.output", change, values)

    def _dense(self, values: str, *names: str) -> list[str]:
        """Rounds the values once, and passes them through each of these layers."""
        scale, zero = next(self._roundings)
        rounded, results = self._node("QuantizeLinear", values, scale, zero), []
        for name in names:
            matrix, bias = self._matrices[name], self._weights(f"{name}.bias")
            assert not self._arrays[matrix.replace("quantized", "zero_point")].any()
            scales = self._weights(matrix.replace("quantized", "scale"))
            inputs = rounded, self._weights(matrix), scale, scales, zero, "", bias
            results.append(self._node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME))
        return results

    def _normalised(self, name: str, *summed: str) -> str:
        weights = (self._weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", self._node("Add", *summed), *weights, epsilon=1e-12)

    def _weights(self, name: str) -> str:
        """Refers to the array's bytes in the downloaded file."""
        array = self._arrays[name]
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        offset = self._file.index(array.tobytes())
        for key, value in {"location": WEIGHTS, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a result's name, or a NumPy constant."""
        result = f"{operator} {len(self._nodes)}"
        names = [x if isinstance(x, str) else f"{result} {n}" for n, x in enumerate(inputs)]
        for name, given in zip(names, inputs, strict=True):
            if not isinstance(given, str):
                self._constants.append(numpy_helper.from_array(np.asarray(given), name))
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result
