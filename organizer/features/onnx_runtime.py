"""Inference with ONNX Runtime.

Use this in worker processes only: loading a graph holds the GIL, and its memory is released only on exit.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from organizer.errors import OrganizerError

IMAGE_GRAPH_FILE, TEXT_GRAPH_FILE = "picture.onnx", "text.onnx"


def get_input_size(graph_directory: Path) -> tuple[int, int]:
    """Return the (width, height) in pixels that the image graph expects."""
    _, height, width, _ = _load_session(graph_directory / IMAGE_GRAPH_FILE).get_inputs()[0].shape
    return width, height


def embed_pixels(graph_directory: Path, batch: NDArray[np.floating]) -> NDArray[np.float16]:
    """Return a unit embedding per image of `batch`, which has shape (count, height, width, 3) and values in [-1, 1]."""
    return np.asarray(_load_session(graph_directory / IMAGE_GRAPH_FILE).run(None, {"pixels": batch})[0], np.float16)


def embed_tokens(graph_directory: Path, token_ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return the unit embedding of one tokenized text."""
    return np.asarray(_load_session(graph_directory / TEXT_GRAPH_FILE).run(None, {"tokens": token_ids})[0][0])


@contextmanager
def delete_on_load_error(path: Path) -> Iterator[None]:
    """Delete `path` and raise `OrganizerError` if the block fails, so that the next attempt rebuilds the file."""
    try:
        yield
    except Exception as error:  # The libraries' exceptions have no narrower common base class.
        path.unlink(missing_ok=True)
        raise OrganizerError(f"The model file {path} was corrupt and has been deleted; try again.") from error


@cache
def _load_session(graph_path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise the import itself sends telemetry to Microsoft.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # One process per core is faster than threads.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # Its fusions are slower.
    with delete_on_load_error(graph_path):
        return onnxruntime.InferenceSession(graph_path, options, providers=["CPUExecutionProvider"])
