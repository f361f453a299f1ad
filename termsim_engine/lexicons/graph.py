"""Writing an ONNX graph one operator at a time, with matrix products in 8 bits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

_OPSET = 20
_IR_VERSION = 10
_RUNTIME_DOMAIN = "com.microsoft"
# Without VNNI, x86 adds two products of bytes in 16 bits. 2 × 255 × 64 fits, so no CPU saturates.
_WEIGHT_LIMIT = 64
_INPUT_LIMIT = 127
_INPUT_ZERO = np.array(128, np.uint8)
_TINY = np.float32(1e-12)


@dataclass(frozen=True)
class QuantizedRows:
    values: str
    scales: str


class Graph:
    """A value is known by its name. An array or a list of integers given as an input becomes a constant."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self.model: ModelProto = helper.make_model(
            helper.make_graph([], "model", [], []), ir_version=_IR_VERSION, opset_imports=opsets
        )

    def input(self, name: str, kind: int, shape: list[int | str]) -> str:
        self.model.graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self.model.graph.node.append(helper.make_node("Identity", [value], [name]))
        self.model.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        name = f"{operator}{len(self.model.graph.node)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.model.graph.node.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def quantize(self, rows: str) -> QuantizedRows:
        """Each row has its own scale, so that no row's result depends on another."""
        largest = self("Max", self("ReduceMax", rows, [1]), self("Neg", self("ReduceMin", rows, [1])), _TINY)
        scales = self("Div", largest, np.float32(_INPUT_LIMIT))
        zeros = self("Expand", _INPUT_ZERO, self("Shape", rows, end=1))
        return QuantizedRows(self("QuantizeLinear", rows, self("Reshape", scales, [-1]), zeros, axis=0), scales)

    def multiply(self, rows: QuantizedRows, weight: Floats) -> str:
        """`rows @ weight.T`, with a scale for each output channel."""
        scales = np.maximum(np.abs(weight).max(axis=1), _TINY) / _WEIGHT_LIMIT
        values = np.rint(weight / scales[:, None]).astype(np.int8).T
        product = self(
            "MatMulIntegerToFloat", rows.values, values, np.float32(1), scales, _INPUT_ZERO, domain=_RUNTIME_DOMAIN
        )
        return self("Mul", product, rows.scales)

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.model.graph.initializer)}"
        array = np.array(value, np.int64) if isinstance(value, list) else np.asarray(value)
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name
