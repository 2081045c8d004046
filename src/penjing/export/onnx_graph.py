"""Build an ONNX graph from nested calls, as one writes an expression. A tensor is referred to by its name."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from penjing.errors import Error
from penjing.messages import tr

try:
    import onnx
except ModuleNotFoundError as error:
    raise Error(tr('ONNX export needs the onnx package. Install it with `pip install ".[onnx]"`.')) from error

BOOL, DOUBLE, INT64, STRING = (getattr(onnx.TensorProto, name) for name in ("BOOL", "DOUBLE", "INT64", "STRING"))
OPSETS = {"": 20, "ai.onnx.ml": 4}


class TensorSpec(NamedTuple):
    """An input or an output of a graph. A size in its shape may be a symbol's name, or None if it is unknown."""

    name: str
    element_type: int
    shape: list[int | str | None]


def _tensor(values: Any, name: str | None = None) -> onnx.TensorProto:
    return onnx.numpy_helper.from_array(np.asarray(values), name)


def _value_info(spec: TensorSpec) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(spec.name, spec.element_type, spec.shape)


def element_type_of(array: NDArray[Any]) -> int:
    """ONNX's code for the type of an array's elements."""
    return onnx.helper.np_dtype_to_tensor_dtype(array.dtype)


def string_array(values: Iterable[str]) -> NDArray[np.object_]:
    """An array that becomes a string tensor. NumPy's own string type would drop trailing NUL characters."""
    return np.array(list(values), object)


def fresh_names(taken: Iterable[str]) -> Iterator[str]:
    """An endless supply of names for intermediate tensors, none of which is taken."""
    reserved = set(taken)
    return (name for number in count() if (name := f"t{number}") not in reserved)


class OnnxGraph:
    """A graph under construction. `graph("Add", x, 1.0)` adds an operator, and returns the name of its result.

    An input that is not a tensor's name becomes a constant. A subgraph must share its parent's `names`.
    """

    def __init__(self, names: Iterator[str]) -> None:
        self.names = names
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def _constant(self, values: Any) -> str:
        name = next(self.names)
        self._constants.append(_tensor(values, name))
        return name

    def new_names(self, n_names: int) -> list[str]:
        """Reserve names for some tensors."""
        return [next(self.names) for _ in range(n_names)]

    def add(self, operator: str, inputs: Iterable[Any], outputs: list[str], **attributes: Any) -> list[str]:
        """Add an operator whose results already have names, and return those names."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = "ai.onnx.ml" if operator == "LabelEncoder" else ""
        self._nodes.append(onnx.helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator that has one result."""
        return self.add(operator, inputs, self.new_names(1), **attributes)[0]

    def look_up(self, tensor: str, keys: NDArray[Any], values: Any, default: int) -> str:
        """Map each element of a tensor to the integer that goes with it among the keys, or else to the default."""
        if not len(keys):
            return self("Expand", default, self("Shape", tensor))
        return self(
            "LabelEncoder",
            tensor,
            keys_tensor=_tensor(keys),
            values_tensor=_tensor(np.array(values, np.int64)),
            default_tensor=_tensor([default]),
        )

    def is_in(self, tensor: str, keys: NDArray[Any]) -> str:
        """Test whether each element of a tensor is one of the keys."""
        return self("Cast", self.look_up(tensor, keys, [1] * len(keys), 0), to=BOOL)

    def build(self, name: str, inputs: list[TensorSpec], outputs: list[TensorSpec]) -> onnx.GraphProto:
        """Return the finished graph."""
        input_infos, output_infos = list(map(_value_info, inputs)), list(map(_value_info, outputs))
        return onnx.helper.make_graph(self._nodes, name, input_infos, output_infos, self._constants)


def serialised(graph: onnx.GraphProto, metadata: dict[str, str]) -> bytes:
    """The bytes of a model file that holds the graph."""
    opsets = [onnx.helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    model = onnx.helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="penjing")
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()
