"""SigLIP, which embeds images and texts in one space, where the dot product of unit vectors is their similarity.

Inference runs in worker processes. A `model_directory` is a local copy of the model, used instead of the download.
"""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from organizer.errors import OrganizerError
from organizer.features import model_download, onnx_runtime
from organizer.features.siglip import preprocessing
from organizer.jobs import Job
from organizer.runtime.process_pool import (
    get_reusable_executor,
    map_in_workers,
    start_pool,
    wait_for_result,
)

MODEL_ID = f"siglip-base-{model_download.REVISION[:7]}-3"  # Increment the suffix whenever embeddings change.
DOWNLOAD_MB = model_download.DOWNLOAD_MB
EMBEDDING_SIZE = 768
_BUILT_FILES = (model_download.TOKENIZER_FILE, onnx_runtime.IMAGE_GRAPH_FILE, onnx_runtime.TEXT_GRAPH_FILE)
_BATCH_SIZE = 16
_TEXT_IDLE_TIMEOUT_SECONDS = 120  # Keeps the text encoder loaded between searches.


def get_graph_directory() -> Path:
    """Return the directory of the built graphs, which shares the Hugging Face cache with the weights."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "photo-organizer", MODEL_ID)


def is_model_available(model_directory: Path | None = None) -> bool:
    """Return whether the model can be used without a download."""
    return _is_built() or (model_directory is not None and not model_download.list_missing_files(model_directory))


def prepare_model(job: Job, model_directory: Path | None = None) -> None:
    """Download the model, unless `model_directory` is given, and build its graphs. Do nothing if they exist."""
    if _is_built():
        return
    try:
        if model_directory:
            model_download.verify_model_directory(model_directory)
        _build_graph_files(model_directory or model_download.download_model(job), job)
    except BrokenExecutor:
        _raise_worker_crashed()
    except OSError as error:
        raise OrganizerError(
            f"The picture model could not be prepared in {get_graph_directory()}: {error.strerror or error}."
        ) from error


def format_prompt(text: str) -> str:
    """Wrap `text` in a caption, which matches the training data better than bare words do."""
    return f"a photo of {text}".strip()


def embed_texts(texts: Sequence[str], model_directory: Path | None = None) -> NDArray[np.float32]:
    """Embed a few `texts` in a reusable worker. The result has shape (len(texts), EMBEDDING_SIZE)."""
    embed = partial(_embed_text, _ensure_graphs(Job(), model_directory))
    executor = get_reusable_executor(_TEXT_IDLE_TIMEOUT_SECONDS)
    try:
        return np.array(list(executor.map(embed, texts)), np.float32).reshape(-1, EMBEDDING_SIZE)
    except BrokenExecutor:
        _raise_worker_crashed()


def embed_vocabulary(texts: Sequence[str], job: Job, model_directory: Path | None = None) -> NDArray[np.float32]:
    """Embed many `texts` on all cores, with progress. The result has shape (len(texts), EMBEDDING_SIZE)."""
    embed = partial(_embed_text, _ensure_graphs(job, model_directory))
    vectors: list[NDArray[np.float32]] = []
    for batch in map_in_workers(embed, texts, on_crash=_raise_worker_crashed, job=job, batch_size=_BATCH_SIZE):
        vectors += batch
        job.report_progress("Learning words", len(vectors), len(texts))
    return np.array(vectors, np.float32).reshape(-1, EMBEDDING_SIZE)


def _embed_text(graph_directory: Path, text: str) -> NDArray[np.float32]:
    return onnx_runtime.embed_tokens(graph_directory, preprocessing.tokenize_text(graph_directory, text))


def _is_built() -> bool:
    return all((get_graph_directory() / name).is_file() for name in _BUILT_FILES)


def _ensure_graphs(job: Job, model_directory: Path | None) -> Path:
    """Return the graph directory, building from `model_directory` if given. Never download: that needs consent."""
    if model_directory:
        prepare_model(job, model_directory)
    elif not _is_built():
        raise OrganizerError("The picture model has not been downloaded yet.")
    return get_graph_directory()


def _build_graph_files(model_directory: Path, job: Job) -> None:
    """Build the graphs in a temporary directory, then move each file to the graph directory atomically."""
    job.report_progress("Preparing the picture model")
    get_graph_directory().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=get_graph_directory()) as temporary_directory:
        pool = start_pool(1)
        try:
            wait_for_result(pool.submit(_write_graphs, model_directory, Path(temporary_directory)), job)
        finally:
            pool.shutdown(kill_workers=True)
        for name in _BUILT_FILES:
            Path(temporary_directory, name).replace(get_graph_directory() / name)


def _write_graphs(model_directory: Path, output_directory: Path) -> None:
    from organizer.features.siglip.encoders import build_graphs  # Only the worker imports ONNX.

    build_graphs(model_directory, output_directory)


def _raise_worker_crashed(_text: str = "") -> NoReturn:
    raise OrganizerError("The picture model's process exited unexpectedly; the system may be out of memory.")
