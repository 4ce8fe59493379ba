"""SigLIP's image and text encoders, built as ONNX graphs from the published weights."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from onnx.helper import make_tensor_value_info
from safetensors import safe_open

from organizer.features.model_download import TOKENIZER_FILE, WEIGHTS_FILE
from organizer.features.onnx_runtime import IMAGE_GRAPH_FILE, TEXT_GRAPH_FILE
from organizer.features.siglip.graph_builder import HEAD_COUNT, HEAD_SIZE, HIDDEN_SIZE, GraphBuilder, TensorName
from organizer.features.siglip.position_embeddings import FAST_LAYOUT, PATCH_SIZE, TRAINED_LAYOUT, PatchLayout
from organizer.features.siglip.preprocessing import SEQUENCE_LENGTH

_LAYER_COUNT = 12
# In this layer the image encoder raises the norm of one or two tokens about twentyfold. In later layers they are
# attention sinks: they receive the attention of heads that have no relevant token.
_SINK_LAYER = 5
_MIN_SINK_NORM = 60
_SINK_SCORE_BIAS = 0.5


def build_graphs(model_directory: Path, output_directory: Path, *, is_exact: bool = False) -> None:
    """Write both graphs and the tokenizer to `output_directory`. `is_exact` disables every approximation."""
    layout = TRAINED_LAYOUT if is_exact else FAST_LAYOUT
    with safe_open(model_directory / WEIGHTS_FILE, "np") as tensors:
        create_builder = partial(GraphBuilder, tensors.get_tensor, is_exact=is_exact)
        onnx.save(_build_image_encoder(create_builder(), layout), output_directory / IMAGE_GRAPH_FILE)
        onnx.save(_build_text_encoder(create_builder()), output_directory / TEXT_GRAPH_FILE)
    shutil.copyfile(model_directory / TOKENIZER_FILE, output_directory / TOKENIZER_FILE)


def _build_text_encoder(graph: GraphBuilder) -> onnx.ModelProto:
    token_embeddings = graph.get_weight("text_model.embeddings.token_embedding.weight").astype(np.float16)
    x = graph.add_node("Cast", graph.add_node("Gather", token_embeddings, "tokens"), to=TensorProto.FLOAT)
    x = graph.add_node("Add", x, graph.get_weight("text_model.embeddings.position_embedding.weight"))
    for index in range(_LAYER_COUNT):
        layer = f"text_model.encoder.layers.{index}"
        x = graph.add_mlp_block(graph.add_attention_block(x, layer), layer, has_outliers=True)
    last_token = graph.add_layer_norm(graph.add_node("Gather", x, [-1]), "text_model.final_layer_norm")
    vector = graph.add_float_linear(last_token, *graph.get_parameters("text_model.head"))
    return graph.build_model(make_tensor_value_info("tokens", TensorProto.INT64, [SEQUENCE_LENGTH]), vector)


def _build_image_encoder(graph: GraphBuilder, layout: PatchLayout) -> onnx.ModelProto:
    """Build a graph that runs each block over the whole batch in turn, so that its weights stay in the CPU cache."""
    x = graph.add_scan(partial(_embed_patches, graph, layout), "pixels")
    for index in range(_LAYER_COUNT):
        layer, has_sinks = f"vision_model.encoder.layers.{index}", index > _SINK_LAYER
        x = graph.add_scan(partial(_add_attention, graph, layout, layer, has_sinks), x)
        x = graph.add_scan(partial(graph.add_mlp_block, layer=layer, has_outliers=index in (0, _SINK_LAYER)), x)
    shape = (None, layout.row_count * PATCH_SIZE, layout.column_count * PATCH_SIZE, 3)
    vectors = graph.add_scan(partial(_add_attention_pooling, graph), x)
    return graph.build_model(make_tensor_value_info("pixels", TensorProto.FLOAT, shape), vectors)


def _embed_patches(graph: GraphBuilder, layout: PatchLayout, pixels: TensorName) -> TensorName:
    patch_grid = graph.add_node("Reshape", pixels, [layout.row_count, PATCH_SIZE, layout.column_count, PATCH_SIZE * 3])
    patch_grid = graph.add_node("Transpose", patch_grid, perm=[0, 2, 1, 3])
    patches = graph.add_node("Reshape", patch_grid, [layout.patch_count, -1])
    with_registers = graph.add_node("Pad", patches, [0, 0, len(layout.registers), 0])
    kernels, bias = graph.get_parameters("vision_model.embeddings.patch_embedding")
    x = graph.add_linear(with_registers, kernels.transpose(0, 2, 3, 1).reshape(HIDDEN_SIZE, -1), bias)
    trained_embeddings = graph.get_weight("vision_model.embeddings.position_embedding.weight")
    return graph.add_node("Add", x, layout.build_position_embeddings(trained_embeddings))


def _add_attention(graph: GraphBuilder, layout: PatchLayout, layer: str, has_sinks: bool, x: TensorName) -> TensorName:
    score_bias = _add_sink_bias(graph, x) if has_sinks and layout != TRAINED_LAYOUT else None
    return graph.add_attention_block(x, layer, layout.attention_scale, score_bias)


def _add_sink_bias(graph: GraphBuilder, x: TensorName) -> TensorName:
    """Add a logit bias that restores the attention that the sinks lose when `attention_scale` is below 1."""
    squared_norms = graph.add_node("ReduceSum", graph.add_node("Mul", x, x), [-1], keepdims=0)  # Faster than ReduceL2.
    is_sink = graph.add_node("Greater", squared_norms, np.float32(_MIN_SINK_NORM**2))
    return graph.add_node("Where", is_sink, np.float32(_SINK_SCORE_BIAS), np.float32(0))


def _add_attention_pooling(graph: GraphBuilder, x: TensorName) -> TensorName:
    """Add attention pooling. The learned query is constant, so no per-token keys or values need computing."""
    head, x = "vision_model.head", graph.add_layer_norm(x, "vision_model.post_layernorm")
    projections = graph.get_weight(f"{head}.attention.in_proj_weight")
    query_weight, key_weight, value_weight = projections.reshape(3, HEAD_COUNT, HEAD_SIZE, HIDDEN_SIZE)
    query_bias, _, value_bias = graph.get_weight(f"{head}.attention.in_proj_bias").reshape(3, HEAD_COUNT, HEAD_SIZE)
    query = query_weight @ graph.get_weight(f"{head}.probe").ravel() + query_bias
    scores = graph.add_node("FusedMatMul", query[:, None] @ key_weight, x, transB=1, alpha=HEAD_SIZE**-0.5)
    context = graph.add_node("MatMul", graph.add_node("Softmax", scores), x)
    head_values = graph.add_float_linear(context, value_weight, value_bias[:, None])
    values = graph.add_node("Reshape", head_values, [1, HIDDEN_SIZE])
    pooled = graph.add_linear(values, *graph.get_parameters(f"{head}.attention.out_proj"))
    return graph.add_mlp_block(pooled, head, "layernorm")
