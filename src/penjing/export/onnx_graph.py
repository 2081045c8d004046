"""Build an ONNX graph as one writes expressions."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import numpy as np

from penjing.errors import Error

try:
    import onnx
except ModuleNotFoundError as error:
    raise Error('ONNX export needs the onnx package. Install it with `pip install ".[onnx]"`.') from error

BOOL, DOUBLE, INT64, STRING = (getattr(onnx.TensorProto, name) for name in ("BOOL", "DOUBLE", "INT64", "STRING"))
OPSETS = {"": 20, "ai.onnx.ml": 4}
# A tensor's name, type and shape.
Port = tuple[str, int, list[int | str | None]]


def tensor(values: Any, name: str | None = None) -> Any:
    """An array, a list or a number as ONNX holds it."""
    return onnx.numpy_helper.from_array(np.asarray(values), name)


def texts(values: Iterable[str]) -> Any:
    """An array of text."""
    return np.array(list(values), object)


def fresh_names(taken: Iterable[str]) -> Iterator[str]:
    """Names for tensors that no input or output has."""
    reserved = set(taken)
    return (name for k in count() if (name := f"t{k}") not in reserved)


class Graph:
    """`graph("Add", x, 1.0)` adds an operator and gives its result's name. What is not a name is a constant."""

    def __init__(self, names: Iterator[str]) -> None:
        self.names = names
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, values: Any) -> str:
        """The name of a new constant."""
        self._constants.append(tensor(values, name := next(self.names)))
        return name

    def add(self, operator: str, inputs: Iterable[Any], outputs: list[str], **attributes: Any) -> list[str]:
        """Add an operator whose results are named already."""
        named = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        domain = "ai.onnx.ml" if operator == "LabelEncoder" else ""
        self._nodes.append(onnx.helper.make_node(operator, named, outputs, domain=domain, **attributes))
        return outputs

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator with one result."""
        return self.add(operator, inputs, [next(self.names)], **attributes)[0]

    def look_up(self, keys: str, known: Any, values: Any, default: int) -> str:
        """The whole number that goes with each key."""
        if not len(known):
            return self("Expand", default, self("Shape", keys))
        table = {"keys_tensor": known, "values_tensor": np.array(values, np.int64), "default_tensor": [default]}
        return self("LabelEncoder", keys, **{name: tensor(array) for name, array in table.items()})

    def among(self, keys: str, known: Any) -> str:
        """Which keys are known."""
        return self("Cast", self.look_up(keys, known, [1] * len(known), 0), to=BOOL)

    def finished(self, name: str, inputs: list[Port], outputs: list[Port]) -> Any:
        """The graph as ONNX holds it."""
        taken, given = ([onnx.helper.make_tensor_value_info(*port) for port in side] for side in (inputs, outputs))
        return onnx.helper.make_graph(self._nodes, name, taken, given, self._constants)


def serialised(graph: Any, metadata: dict[str, str]) -> bytes:
    """A model's file."""
    opsets = [onnx.helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    model = onnx.helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="penjing")
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()
