"""Transformer layers as an ONNX graph for ONNX Runtime's CPU kernels."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper

TensorName = str  # The name of a tensor in the graph.
FloatArray = NDArray[np.float32]

HEAD_COUNT, HEAD_SIZE = 12, 64
HIDDEN_SIZE = HEAD_COUNT * HEAD_SIZE
_OMITTED_INPUT = ""  # ONNX's marker for an omitted optional input.
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FusedMatMul"}
_RUNTIME_DOMAIN = "com.microsoft"
# 7 bits, not 8: without VNNI, the CPU adds pairs of products in 16 bits, and 2 * 255 * 127 overflows.
_MAX_QUANTIZED_WEIGHT = 63


class GraphBuilder:
    """A builder of graphs that process one image or text at a time; tensors have shape (token_count, feature_count).

    `get_weight` looks up a checkpoint tensor by name. `is_exact` keeps float32 throughout, which gives the reference
    for the quantized graph.
    """

    def __init__(self, get_weight: Callable[[str], FloatArray], *, is_exact: bool) -> None:
        self.get_weight = get_weight
        self._is_exact = is_exact
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        # Filled in place, since ONNX's helpers would copy all the weights twice more.
        self._model = onnx.ModelProto(ir_version=10, opset_import=operator_sets)
        self._graph = self._model.graph
        self._name_counter = count()

    def add_node(self, operator: str, *inputs: TensorName | ArrayLike, **attributes: Any) -> TensorName:
        """Add an `operator` node and return its output. `inputs` that are not tensor names become constants."""
        names = [item if isinstance(item, TensorName) else self._add_constant(item) for item in inputs]
        output = f"{operator}_{next(self._name_counter)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._graph.node.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def add_scan(self, build_body: Callable[[TensorName], TensorName], batch: TensorName) -> TensorName:
        """Apply `build_body` to each item of `batch` separately, so that quantization scales are per item."""
        results = self.add_node("Scan", batch, num_scan_inputs=1)
        item, outer_graph = f"item_{next(self._name_counter)}", self._graph
        self._graph = outer_graph.node[-1].attribute.add(name="body", type=onnx.AttributeProto.GRAPH).g
        self._declare_interface(helper.make_tensor_value_info(item, onnx.TensorProto.FLOAT, None), build_body(item))
        self._graph = outer_graph
        return results

    def get_parameters(self, name: str) -> tuple[FloatArray, FloatArray]:
        return self.get_weight(f"{name}.weight"), self.get_weight(f"{name}.bias")

    def add_layer_norm(self, x: TensorName, name: str) -> TensorName:
        return self.add_node("LayerNormalization", x, *self.get_parameters(name), epsilon=1e-6)

    def add_float_linear(self, x: TensorName, matrix: FloatArray, bias: FloatArray) -> TensorName:
        return self.add_node("Add", self.add_node("FusedMatMul", x, matrix, transB=1), bias)

    def add_linear(
        self, x: TensorName, matrix: FloatArray, bias: FloatArray, *, has_outliers: bool = False
    ) -> TensorName:
        """Add an int8 linear layer. `has_outliers` scales each token separately, so large tokens cost no precision."""
        if self._is_exact:
            return self.add_float_linear(x, matrix, bias)
        scales = np.abs(matrix).max(axis=1) / _MAX_QUANTIZED_WEIGHT
        quantized = np.rint(matrix / scales[:, None]).astype(np.int8).T
        if not has_outliers:
            return self.add_node("DynamicQuantizeMatMul", x, quantized, scales, _OMITTED_INPUT, bias)
        token_maxima = self.add_node("Max", self.add_node("ReduceMax", x, [-1]), np.float32(1))
        product = self.add_node("DynamicQuantizeMatMul", self.add_node("Div", x, token_maxima), quantized, scales)
        return self.add_node("Add", self.add_node("Mul", product, token_maxima), bias)

    def add_attention_block(
        self, x: TensorName, layer: str, attention_scale: float = 1, score_bias: TensorName | None = None
    ) -> TensorName:
        """Add residual self-attention, with logits multiplied by `attention_scale` and offset by `score_bias`."""
        matrices, biases = zip(*(self.get_parameters(f"{layer}.self_attn.{part}_proj") for part in "qkv"), strict=True)
        qkv = self.add_linear(self.add_layer_norm(x, f"{layer}.layer_norm1"), np.vstack(matrices), np.hstack(biases))
        heads = self.add_node("Reshape", qkv, [-1, 3, HEAD_COUNT, HEAD_SIZE])
        parts = self.add_node("Transpose", heads, perm=[1, 2, 0, 3])
        queries, keys, values = (self.add_node("Gather", parts, part) for part in range(3))
        scores = self.add_node("FusedMatMul", queries, keys, transB=1, alpha=attention_scale / HEAD_SIZE**0.5)
        attention = self.add_node("Softmax", self.add_node("Add", scores, score_bias) if score_bias else scores)
        context = self.add_node("MatMul", attention, values)
        context = self.add_node("Reshape", self.add_node("Transpose", context, perm=[1, 0, 2]), [-1, HIDDEN_SIZE])
        return self.add_node("Add", x, self.add_linear(context, *self.get_parameters(f"{layer}.self_attn.out_proj")))

    def add_mlp_block(
        self, x: TensorName, layer: str, norm_name: str = "layer_norm2", *, has_outliers: bool = False
    ) -> TensorName:
        normalized = self.add_layer_norm(x, f"{layer}.{norm_name}")
        hidden = self.add_linear(normalized, *self.get_parameters(f"{layer}.mlp.fc1"))
        hidden = self.add_node("Gelu", hidden, approximate="tanh")
        output = self.add_linear(hidden, *self.get_parameters(f"{layer}.mlp.fc2"), has_outliers=has_outliers)
        return self.add_node("Add", x, output)

    def build_model(self, input_info: onnx.ValueInfoProto, results: TensorName) -> onnx.ModelProto:
        """Return the model that outputs `results` as unit rows of length `HIDDEN_SIZE`."""
        embeddings = self.add_node("LpNormalization", self.add_node("Reshape", results, [-1, HIDDEN_SIZE]))
        self._declare_interface(input_info, embeddings)
        return self._model

    def _declare_interface(self, input_info: onnx.ValueInfoProto, result: TensorName) -> None:
        self._graph.name = input_info.name
        self._graph.input.append(input_info)
        self._graph.output.append(helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None))

    def _add_constant(self, values: ArrayLike) -> TensorName:
        name, array = f"constant_{next(self._name_counter)}", np.asarray(values)
        data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        # Added to the outermost graph, since ONNX Runtime duplicates a subgraph's initializers.
        self._model.graph.initializer.add(name=name, dims=array.shape, data_type=data_type, raw_data=array.tobytes())
        return name
