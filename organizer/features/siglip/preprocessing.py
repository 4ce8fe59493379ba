"""Conversion of images and texts to SigLIP's input tensors, in worker processes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from organizer.features.model_download import TOKENIZER_FILE
from organizer.features.onnx_runtime import delete_on_load_error, embed_pixels, get_input_size

if TYPE_CHECKING:
    from PIL import Image

SEQUENCE_LENGTH = 64  # Tokens.
_END_TOKEN_ID = 1  # Also the padding token, as in training.
_MAX_TEXT_LENGTH = 1000  # Characters; far more than `SEQUENCE_LENGTH` tokens can hold.


def embed_images(graph_directory: Path, images: Sequence[Image.Image]) -> list[NDArray[np.float16]]:
    """Return a unit embedding for each of the RGB `images`."""
    from PIL import Image

    input_size = get_input_size(graph_directory)
    batch = np.array([image.resize(input_size, Image.Resampling.BICUBIC) for image in images], np.float32)
    return list(embed_pixels(graph_directory, batch / 127.5 - 1))


def tokenize_text(graph_directory: Path, text: str) -> NDArray[np.int64]:
    """Return the token IDs of `text`, truncated or padded to shape (SEQUENCE_LENGTH,)."""
    text = text[:_MAX_TEXT_LENGTH].encode(errors="ignore").decode()  # A tag from a file name may contain surrogates.
    token_ids = _load_tokenizer(graph_directory / TOKENIZER_FILE).encode(text).ids[: SEQUENCE_LENGTH - 1]
    return np.array(token_ids + [_END_TOKEN_ID] * (SEQUENCE_LENGTH - len(token_ids)), np.int64)


@cache
def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    with delete_on_load_error(path):
        return Tokenizer.from_file(str(path)).compile()
